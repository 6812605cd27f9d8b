#pragma once

#include <limits>
#include <string>

#include "io/console.hpp"
#include "parallel/world.hpp"

namespace hydro {

// The seconds since this process started.
double wall_seconds();

struct WallLimit {
  double seconds = std::numeric_limits<double>::infinity();  // on the scale of `wall_seconds`
  std::string source;                                        // such as "--max-time"; empty without a limit
};

// From --max-time unless that is 0, else from HydroBench's variables, else from Slurm. Collective.
WallLimit find_wall_limit(World& world, double max_time, Console& console);

}  // namespace hydro
