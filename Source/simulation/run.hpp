#pragma once

#include <filesystem>

#include "io/console.hpp"
#include "io/result.hpp"
#include "simulation/platform.hpp"

namespace hydro {

struct RunOptions {
  std::filesystem::path load;
  std::filesystem::path save;
};

// One simulation from its start to its end. A breakdown is a record with the status `failed`. Collective.
RunRecord simulate(const Platform& platform, const Parameters& parameters, const RunOptions& options,
                   Console& console);

}  // namespace hydro
