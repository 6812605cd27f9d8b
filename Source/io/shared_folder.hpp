#pragma once

#include <filesystem>

#include "parallel/world.hpp"

namespace hydro {

// Throws `failure` unless all ranks can write one and the same file at `path`. MPI-IO hangs where they
// cannot, as on a disk that each node has to itself. Collective.
void check_shared_folder(World& world, const std::filesystem::path& path);

}  // namespace hydro
