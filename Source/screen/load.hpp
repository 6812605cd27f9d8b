#pragma once

#include <optional>
#include <string>
#include <vector>

#include "screen/entry.hpp"
#include "screen/rate_log.hpp"
#include "suite/mismatch.hpp"

namespace hydro::screen {

// The benchmark on one device by itself, with a check of every step. What goes wrong is counted, and the work
// starts over. No call throws for a fault of the device, and none waits for another rank.
class Load {
 public:
  // `cpu` works out the right answers.
  Load(const Device& device, Device cpu, Console& console);
  Load(const Load&) = delete;
  Load& operator=(const Load&) = delete;
  ~Load() = default;

  // Call these in order. The first finds what share of it is free, and how fast the host reaches it.
  void measure_memory();
  // `bytes` are what to take if all of it is free.
  void prepare(double bytes);
  void run(double seconds);
  // The host compares the last cells itself, so that the verdict does not rest on the device's word alone.
  void check_last_step();

  void describe(Json& entry) const;

 private:
  // Trouble of one kind.
  struct Tally {
    std::int64_t times = 0;
    std::string first;

    void add(const std::string& text);
  };

  bool attempt(const std::function<void()>& work);
  void work_out_answers();
  void allocate();
  void repeat(double seconds, suite::Task& task);
  [[nodiscard]] bool is_done(double seconds) const;
  [[nodiscard]] bool is_over(double seconds) const;
  bool check(std::int64_t step);
  bool check_on_host(std::int64_t step);
  [[nodiscard]] std::string moment(std::int64_t step) const;
  void describe_faults(Json& entry) const;

  World alone_;
  Platform platform_;
  Device cpu_;
  Console& console_;
  suite::Watch watch_;
  Console silence_;
  suite::Watch silent_watch_{alone_, silence_};  // for the checks, which are too many to show
  double free_share_ = 1;
  double wanted_bytes_ = 0;
  Parameters work_;
  std::optional<Solver> solver_;
  StepAllowance allowance_;

  std::uint64_t key_;
  std::vector<suite::Snapshot> answers_;     // of one tile, after each step
  std::vector<std::uint64_t> fingerprints_;  // of the whole grid, likewise
  std::optional<std::int64_t> last_step_;    // if the cells are those of a right repeat

  std::optional<Stopwatch> since_start_;
  double seconds_ = 0;
  double step_s_ = 0;
  double check_s_ = 0;
  std::int64_t steps_taken_ = 0;
  std::int64_t right_steps_ = 0;
  RateLog rates_;
  std::optional<HostLink> host_link_;

  std::int64_t wrong_cells_ = 0;
  Tally wrong_steps_;
  Tally wrong_answers_;  // with right cells
  Tally errors_;
  int errors_in_a_row_ = 0;
  std::string obstacle_;  // why the device cannot be used at all
  bool has_faulty_cpu_ = false;
  bool is_stopped_ = false;
};

}  // namespace hydro::screen
