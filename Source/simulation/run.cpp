#include "simulation/run.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "io/folder_lock.hpp"
#include "io/output_file.hpp"
#include "io/shared_folder.hpp"
#include "io/state_file.hpp"
#include "parallel/allowance.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/floors.hpp"
#include "simulation/job_profile.hpp"
#include "simulation/outputs.hpp"
#include "simulation/progress.hpp"
#include "simulation/signals.hpp"
#include "simulation/solver.hpp"

namespace hydro {
namespace {

// Long enough to hide the pause between batches, and short enough to answer the user promptly.
constexpr double batch_seconds = 0.1;

// Whole pairs of steps. Every rank gets the same answer, since `last` holds the slowest rank's time.
std::int64_t next_batch_steps(const Batch& last) {
  const double growth = std::min(batch_seconds / last.seconds, 16.0);
  return 2 *
         std::max<std::int64_t>(1, static_cast<std::int64_t>(static_cast<double>(last.steps) * growth / 2));
}

// Refuses now what would otherwise fail after hours of work.
void check_files(const World& world, const Parameters& parameters, const RunOptions& options) {
  if (!options.load.empty() || !options.save.empty() || takes_checkpoints(parameters))
    require_state_files(world);
  if (!options.save.empty()) claim_file(options.save, FileKind::state);
  check_outputs(parameters, options.folder);
}

// The time loop. Between two batches the ranks agree on the wall time and on any signal, so that all of them
// decide alike.
class Run {
 public:
  Run(Solver& solver, const RunOptions& options, const Start& start, Timing& timing, Console& console)
      : solver_(solver),
        world_(solver.state().world),
        limit_(options.limit.seconds),
        console_(console),
        outputs_(solver, options.folder, start, console),
        checkpoints_(solver, options, start, console),
        timing_(timing) {}

  RunOutcome to_end() {
    try {
      take_steps();
      as_output([&] { outputs_.finish(); });
    } catch (const RanksLost&) {
      outputs_.finish_alone();
      throw;
    }
    solver_.check_health();
    RunOutcome outcome{solver_.record(timing_), 0, {}};
    if (outcome.status == RunStatus::failed) return outcome;
    outcome.last_progress = last_progress_;
    if (!solver_.is_finished()) {
      outcome.status = RunStatus::stopped;
      outcome.signal = signal_;
      outcome.reason = fmt::format("stopped by {}", signal_ != 0 ? signal_name(signal_) : "the time limit");
    }
    as_output([&] {
      outputs_.sync();
      checkpoints_.save_last(outcome);
      outputs_.unify_images();
    });
    if (solver_.profiler() != nullptr && timing_.is_valid())
      outcome.profile = gather_profiles(world_, solver_.profiler()->profile);
    return outcome;
  }

 private:
  void as_output(const std::function<void()>& work) { timed(solver_.profiler(), Phase::output, work); }

  void take_steps() {
    // Only the first rank's console speaks, but all must pause for it.
    const bool every_step = world_.max_of(console_.verbosity() == Verbosity::verbose ? 1 : 0) > 0;
    Progress progress(console_, solver_.state().parameters, solver_.clock());
    write_what_is_due();
    // At least one batch, so that a chain of jobs gets on however short they are.
    for (std::int64_t steps = 2; !solver_.is_finished();) {
      const Mark mark = earlier(outputs_.next_mark(), checkpoints_.next_mark());
      const Batch batch =
          advance(every_step ? 1 : std::min(steps, mark.step - solver_.clock().step), mark.time);
      if (!solver_.has_broken_down()) progress.report(solver_.clock(), batch, solver_.is_finished());
      steps = next_batch_steps(batch);
      next_batch_seconds_ = std::max(batch.seconds * (batch.steps == 1 ? 2 : 1), batch_seconds);
      write_what_is_due();
      if (solver_.is_finished() || must_stop()) break;
    }
    if (!solver_.has_broken_down()) last_progress_ = progress.take_line();
  }

  Batch advance(std::int64_t steps, double pause_time) {
    const Allowance allowance(allowance_.terms());
    const Batch batch = solver_.advance(steps, pause_time);
    allowance_.add(batch);
    timing_.add(batch);
    return batch;
  }

  void agree() {
    std::array<double, 2> votes = {wall_seconds(), static_cast<double>(stop_signal())};
    world_.max(votes);
    now_ = votes[0];
    signal_ = static_cast<int>(votes[1]);
  }

  bool is_healthy() {
    solver_.check_health();
    return !solver_.has_broken_down();
  }

  // Output comes first, so that a checkpoint vouches for all that is due up to its step.
  void write_what_is_due() {
    agree();
    const bool wants_checkpoint = checkpoints_.is_due(now_) && timing_.steps > 0;
    if (!(outputs_.is_due() || wants_checkpoint) || !is_healthy()) return;
    const double before = now_;
    as_output([&] {
      outputs_.write_due();
      if (!wants_checkpoint) return;
      outputs_.sync();
      checkpoints_.take();
    });
    agree();
    slowest_pause_ = std::max(slowest_pause_, now_ - before);
  }

  // The time that must be left to go on: twice what one more round and the last save have cost, and a little
  // for the job's own end.
  [[nodiscard]] double margin(double save_seconds) const {
    return 2 * (next_batch_seconds_ + slowest_pause_ + save_seconds) + std::clamp(limit_ / 50, 0.1, 30.0);
  }

  bool must_stop() {
    if (signal_ != 0) return true;
    if (!checkpoints_.last_save_seconds()) {
      // Measure a save while even a very slow disk would still make it, but not in the first half of the
      // time.
      constexpr double slow_disk_cells_per_s = 5e5;
      const Parameters& parameters = solver_.state().parameters;
      const double guess = 1 + static_cast<double>(parameters.nx * parameters.ny) / slow_disk_cells_per_s;
      if (now_ + margin(0) >= limit_) return true;
      if (now_ < std::max(limit_ - margin(guess), limit_ / 2)) return false;
      if (!is_healthy()) return true;
      as_output([&] {
        outputs_.sync();
        checkpoints_.rehearse();
      });
      agree();
    }
    return signal_ != 0 || now_ + margin(checkpoints_.last_save_seconds().value_or(0)) >= limit_;
  }

  Solver& solver_;
  World& world_;
  double limit_;
  Console& console_;
  Outputs outputs_;
  Checkpoints checkpoints_;
  Timing& timing_;
  StepAllowance allowance_;
  std::string last_progress_;
  double now_ = 0;
  int signal_ = 0;
  double next_batch_seconds_ = 0;
  double slowest_pause_ = 0;
};

// The folder stays as it is, but what the command line asks for must still be this run's.
RunOutcome stay_at_start(Solver& solver, const RunOptions& options, const Start& start, Console& console) {
  RunOutcome outcome{solver.record({}), 0, {}, true};
  if (outcome.status == RunStatus::failed) return outcome;
  if (!solver.is_finished()) {
    outcome.status = RunStatus::stopped;
    outcome.reason = "stopped by the file STOP";
  }
  Checkpoints(solver, options, start, console).save_as_asked(outcome);
  if (!outcome.totals) outcome.totals = totals_of(solver.state());
  return outcome;
}

// All that one rank knows without the others.
RunOutcome after_loss(const RanksLost& loss, const Platform& platform, const Solver& solver,
                      const Timing& timing) {
  RunOutcome outcome;
  outcome.status = RunStatus::failed;
  outcome.reason = loss.what();
  outcome.parameters = solver.state().parameters;
  outcome.variant = solver.state().backend.variant();
  outcome.split = solver.decomposition().split();
  outcome.ranks = platform.ranks;
  outcome.clock = solver.clock();
  outcome.timing = timing;
  return outcome;
}

}  // namespace

RunOutcome simulate(const Platform& platform, const Parameters& parameters, const RunOptions& options,
                    Console& console) {
  std::optional<FolderLock> lock;
  platform.world->on_root([&] {
    check_files(*platform.world, parameters, options);
    if (uses_folder(parameters)) lock.emplace(options.folder / lock_name, console);
  });
  if (!options.save.empty()) check_shared_folder(*platform.world, options.save);
  if (uses_folder(parameters)) check_shared_folder(*platform.world, options.folder / checkpoint_name);
  check_self_exchange(platform, parameters);
  Solver solver(platform, parameters, options.is_profiled || parameters.stats);
  // An OpenCL compiler may have put in handlers of its own.
  catch_stop_signals();
  const Variant variant = solver.state().backend.variant();
  console.item("variant", describe_variant(variant));
  if ((parameters.tasked || parameters.taskeddep) && !platform.variant.schedule &&
      variant.schedule != Schedule::graph)
    console.item("note",
                 "tasked has no effect: the graph schedule is for one rank, on a backend that has graphs");
  const Start start = start_or_resume(solver, options, console);
  print_floors(solver.state().parameters, platform.variant.precision, console);
  RunOutcome outcome;
  Timing timing;
  try {
    outcome = is_held_by_stop(solver, start, options.folder)
                  ? stay_at_start(solver, options, start, console)
                  : Run(solver, options, start, timing, console).to_end();
  } catch (const RanksLost& loss) {
    outcome = after_loss(loss, platform, solver, timing);
  }
  outcome.loaded_from = start.file.string();
  return outcome;
}

}  // namespace hydro
