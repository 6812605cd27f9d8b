#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/grid.hpp"
#include "model/stepping.hpp"

namespace hydro {

// A worker is a thread or a work-group. It takes one tile at a time, and marches through it along y.
struct TileShape {
  std::int64_t max_width = 0;
  std::int64_t max_height = 0;
  std::int64_t alignment = 1;  // every tile's x is a multiple of this, and so is `max_width`
  std::int64_t workers = 1;
};

// Tiles in the block's own coordinates, band after band. Those that read no halo come first.
struct Tiling {
  std::vector<Box> tiles;
  std::size_t interior_count = 0;
};

Tiling tile_block(const Block& block, const TileShape& shape);

}  // namespace hydro
