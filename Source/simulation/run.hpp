#pragma once

#include <filesystem>

#include "io/console.hpp"
#include "io/result.hpp"
#include "simulation/platform.hpp"
#include "simulation/wall_limit.hpp"

namespace hydro {

struct RunOptions {
  std::filesystem::path load;
  std::filesystem::path save;
  std::filesystem::path folder;  // for output and checkpoints; empty is the current one
  WallLimit limit;
  bool is_profiled = false;
};

struct RunOutcome : RunRecord {
  int signal = 0;                  // that stopped the run
  std::filesystem::path saved_to;  // a file with the last state, if there is one
  bool found_stop = false;         // the file STOP kept it from taking any step
  std::string last_progress = {};  // the line of the last steps, if it is yet to be printed
};

// One simulation, to its end or until a signal or the wall time stops it. A breakdown or a loss of
// ranks on the way is a record with the status `failed`. Collective.
RunOutcome simulate(const Platform& platform, const Parameters& parameters, const RunOptions& options,
                    Console& console);

}  // namespace hydro
