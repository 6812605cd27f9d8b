#pragma once

// The host's copy of the scalar part of the physics: the method's constants, the clock and the ghost rule.

#include <cmath>
#include <cstdint>

#include "model/grid.hpp"

namespace hydro {

using int64 = std::int64_t;

#define HYDRO_FN inline
#include "physics/method.h"

#include "physics/clock.h"
#include "physics/ghosts.h"
#undef HYDRO_FN

// One rank's part of the grid, and what lies beyond each of its edges.
struct Block {
  Box box;
  Axis along_x;
  Axis along_y;
};

}  // namespace hydro
