#pragma once

#include <filesystem>

#include "parallel/world.hpp"

namespace hydro {

// With several ranks, both checks also throw `bad_input` for a path that is too long for MPI-IO, which
// could not read such a state file back.

// Throws `failure` unless all ranks can write one and the same file at `path`. They cannot on a disk
// that each node has to itself. Collective.
void check_shared_folder(World& world, const std::filesystem::path& path);

// Throws `bad_input` unless all ranks find a file of the same size and start at `path`. MPI-IO can read
// copies of one file, but hangs on different ones. Collective.
void check_same_file(World& world, const std::filesystem::path& path);

}  // namespace hydro
