#pragma once

#include <compare>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/statistics.hpp"

namespace hydro::report {

// What must be equal for two rates to measure the same thing.
struct Work {
  std::string problem;
  std::int64_t nx = 0;
  std::int64_t ny = 0;
  std::int64_t steps = 0;
  std::string precision;
  std::string math;
  std::string method;  // the other keys that shape the solution
  int version = 0;     // of the benchmark; 0 for a plain run

  auto operator<=>(const Work&) const = default;
  [[nodiscard]] double cells() const { return static_cast<double>(nx) * static_cast<double>(ny); }
  [[nodiscard]] bool is_exact() const { return precision == "double" && math == "exact"; }
};

struct RankTime {
  std::string host;
  std::string device;
  double compute_s = 0;
  double wait_s = 0;
  bool is_slow = false;
};

// The software behind a result.
struct Software {
  std::string hydro;  // the version and the commit
  std::string compiler;
  std::string flags;
  std::string gpu_flags;  // of the kernels, where they have a compiler of their own
  std::string driver;
  std::string mpi;  // only with several ranks

  auto operator<=>(const Software&) const = default;
};

// A reason not to trust a score, though the result does not call itself failed.
struct Doubt {
  enum class Kind {
    wrong_hash,
    edited,
    copy,
    ecc_errors,
    pcie_link,
    other_fault,
    slow_rank,
    throttled,
    disturbed,
    noisy,
    incomplete
  };

  Kind kind;
  std::string text;
};

enum class Role { result, baseline, reference };

struct Screen;

// One result, as `hydro compare` sees it. A job that never started has only a name and a reason.
struct Entry {
  Role role = Role::result;
  std::size_t file = 0;  // counts the files in the order given
  std::string name;      // the label, else the file's name
  std::string kind;      // run, bench, verify or screen
  std::string status;
  std::string reason;
  std::string date;
  bool is_verified = false;
  Work work;
  bool is_other_version = false;  // of the benchmark than this program's
  std::string state_hash;
  std::string answer;  // equal for results that must have the same hash; empty where none must

  std::string backend;
  std::string device;                   // the names of all that took part
  std::vector<std::string> device_ids;  // one for each GPU, or for the CPUs of each node; sorted
  std::size_t hosts = 0;
  std::int64_t threads = 0;  // of all ranks
  std::vector<RankTime> ranks;
  Software software;
  std::string tuning;  // the variant, and a CPU's cores

  std::optional<Spread> score;
  double seconds = 0;  // of all timed steps
  std::vector<double> rates;
  std::vector<double> starts_s;
  std::optional<double> soak_s;  // as asked for
  bool is_profiled = false;      // which takes time of its own
  bool is_score_edited = false;  // as when a promised figure is written into a baseline
  std::vector<Doubt> doubts;
  std::shared_ptr<const Screen> screen;  // only of that kind

  std::optional<double> joules_per_mcell;
  std::optional<double> watts;
  std::string energy_source;

  std::optional<double> roofline_share;
  double peak_bytes_per_s = 0;
  double peak_flops_per_s = 0;
  double flops_per_cell_update = 0;
  double bytes_per_cell_update = 0;

  [[nodiscard]] bool has_failed() const { return status == "failed"; }
  [[nodiscard]] bool is_stopped() const { return status == "stopped"; }
  [[nodiscard]] bool is_sound() const { return is_verified && !is_stopped() && doubts.empty(); }
  [[nodiscard]] bool is_promised() const { return role == Role::baseline && is_score_edited; }
  [[nodiscard]] double rate() const { return score ? score->median : 0; }
  [[nodiscard]] double devices() const { return static_cast<double>(device_ids.size()); }
  [[nodiscard]] double seconds_of_repeat(std::size_t i) const {
    return work.cells() * static_cast<double>(work.steps) / 1e6 / rates[i];
  }
  [[nodiscard]] std::optional<double> rate_per_watt() const {
    return joules_per_mcell ? std::optional(1 / *joules_per_mcell) : std::nullopt;
  }
};

// Whether there are only screens.
bool are_screens(const std::vector<Entry>& entries);

// What the program that reads results knows of itself.
struct Reader {
  int benchmark_version = 0;
  std::vector<std::string> solution_keys;  // for results of 1.0.0, which do not list their own
};

// The results in these files. Throws `bad_input`, by name, for one that is damaged, foreign, newer or
// too large.
std::vector<Entry> read_entries(const std::vector<std::filesystem::path>& files, const Reader& reader);

// The same for the text of one file.
std::vector<Entry> parse_entries(const std::string& name, std::string_view json, const Reader& reader);

}  // namespace hydro::report
