#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

#include "io/console.hpp"
#include "simulation/marks.hpp"
#include "simulation/run.hpp"
#include "simulation/solver.hpp"

namespace hydro {

constexpr const char* checkpoint_name = "Continue.h5";
constexpr const char* previous_checkpoint_name = "Continue.previous.h5";
constexpr const char* stop_name = "STOP";

inline bool takes_checkpoints(const Parameters& parameters) {
  return parameters.chkpt || parameters.chkpt_steps > 0 || parameters.chkpt_seconds > 0;
}

// Whether chkpt=1 finds STOP. Collective.
bool chain_has_ended(World& world, const Parameters& parameters, const std::filesystem::path& folder);

// Where a run's first state came from.
struct Start {
  std::filesystem::path file;  // empty: the deck's problem
  std::string origin;
  bool is_restart = false;  // hydro wrote the file
};

// Gives the solver its first state: the checkpoint, else --load, else the deck's problem. Collective.
Start start_or_resume(Solver& solver, const RunOptions& options, Console& console);

// Every state file that a run writes. All that is not const is collective. `now` is `wall_seconds`, as the
// ranks have agreed on it.
class Checkpoints {
 public:
  Checkpoints(const Solver& solver, const RunOptions& options, const Start& start, Console& console);

  [[nodiscard]] Mark next_mark() const { return next_; }
  [[nodiscard]] bool is_due(double now) const;
  void take();

  // The seconds that `save_last` needs, going by the slowest write so far. Nothing before the first.
  [[nodiscard]] std::optional<double> last_save_seconds() const;

  // Finds that out, with a checkpoint if the run takes any, and else with a file that it removes again.
  void rehearse();

  // Writes what is owed at the end of a run, and fills in the survey and `saved_to`.
  void save_last(RunOutcome& outcome);

 private:
  Survey write(const std::filesystem::path& path, const std::filesystem::path& keep_as = {});
  std::filesystem::path claim_free_name(const std::filesystem::path& folder);

  const Solver& solver_;
  World& world_;
  const Parameters& parameters_;
  const RunOptions& options_;
  Console& console_;
  std::string origin_;
  Mark next_;
  double last_taken_at_;
  std::int64_t last_step_ = -1;  // of the state in the checkpoint
  std::optional<Survey> last_survey_;
  std::optional<double> slowest_write_;
};

}  // namespace hydro
