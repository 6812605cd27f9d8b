#pragma once

#include <filesystem>
#include <string>
#include <utility>

#include "io/console.hpp"
#include "io/result.hpp"
#include "model/parameters.hpp"
#include "model/stepping.hpp"
#include "model/stopwatch.hpp"
#include "model/timing.hpp"

namespace hydro {

// A bar on a terminal; otherwise a line a second, or with -v a line for each batch. The last batch always
// gets a line, however short the run: from `take_line`, or else at this object's end.
class Progress {
 public:
  Progress(Console& console, const Parameters& parameters, const Clock& start)
      : console_(console), parameters_(parameters), start_(start), last_time_(start.time) {}
  ~Progress();

  void report(const Clock& clock, const Batch& batch, bool is_last);
  // The latest batch's line, unless it has been printed.
  std::string take_line() { return std::exchange(unprinted_line_, {}); }

 private:
  void draw_bar(const Clock& clock, const Batch& batch);

  Console& console_;
  const Parameters& parameters_;
  Clock start_;
  double last_time_;
  std::string unprinted_line_;
  Stopwatch since_start_;
  Stopwatch since_report_;
};

// Such as "1:02:03 left".
std::string time_left_in_words(double seconds);

// With -v, a line for each file and what it cost.
void print_write(const std::filesystem::path& path, const Clock& clock, double seconds, Console& console);

// The closing lines, which HydroBench's scripts find by a word and read by the place of a field.
void print_speed(const RunRecord& record, Console& console);

}  // namespace hydro
