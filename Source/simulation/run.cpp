#include "simulation/run.hpp"

#include <algorithm>

#include "io/files.hpp"
#include "io/shared_folder.hpp"
#include "io/state_file.hpp"
#include "simulation/progress.hpp"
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

}  // namespace

RunRecord simulate(const Platform& platform, const Parameters& parameters, const RunOptions& options,
                   Console& console) {
  platform.world->on_root([&] {
    if (!options.load.empty() || !options.save.empty()) require_state_files(*platform.world);
    if (!options.save.empty()) check_writable(options.save);
  });
  if (!options.save.empty()) check_shared_folder(*platform.world, options.save);
  Solver solver(platform, parameters);
  options.load.empty() ? solver.start() : solver.load(options.load);
  console.item("variant", describe_variant(solver.state().backend.variant()));

  // Only the first rank's console speaks, but all must pause for it.
  const bool every_step = platform.world->max_of(console.verbosity() == Verbosity::verbose ? 1 : 0) > 0;
  Timing timing;
  {
    Progress progress(console, parameters, solver.clock());
    for (std::int64_t steps = 2; !solver.is_finished();) {
      const Batch batch = solver.advance(every_step ? 1 : steps);
      timing.add(batch);
      if (!solver.has_broken_down()) progress.report(solver.clock(), batch);
      steps = next_batch_steps(batch);
    }
  }
  solver.check_health();

  RunRecord record = solver.record(timing);
  record.loaded_from = options.load.string();
  if (record.status == RunStatus::failed) return record;
  record.survey = options.save.empty() ? survey(solver.state()) : save_state(options.save, solver.state());
  return record;
}

}  // namespace hydro
