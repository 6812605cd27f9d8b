#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/colour_map.hpp"

namespace hydro {

struct Picture {
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::vector<std::uint8_t> levels;  // into the colour map, from the bottom row up
  std::string description;
};

// Throws `unavailable` if this build has no libpng, so that a run can refuse at the start.
void require_png_files();

// Writes the file whole or not at all. Call it on one rank.
void write_png(const std::filesystem::path& path, const Picture& picture, const ColourMap& colours);

}  // namespace hydro
