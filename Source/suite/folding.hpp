#pragma once

#include <cstdint>

#include "model/parameters.hpp"

namespace hydro::suite {

// One axis of a large grid, mapped onto a shorter one that holds the same values.
//
// A step carries news two cells along each axis. So a cell that is further than that reach from all that is
// special (a blast, or the seam where `waves` does not meet itself) equals the one a period before it. The
// short axis keeps what is special and one period of the rest. It meets the same signal speeds, and so takes
// the same time steps.
struct Fold {
  std::int64_t cells = 0;
  std::int64_t folded_cells = 0;
  std::int64_t reach = 0;  // of the seam
  bool is_centred = false;

  [[nodiscard]] std::int64_t operator()(std::int64_t i) const;
};

// A run, and the smallest run that gives each of its cells. Where there is no shortcut they are the same.
struct Folding {
  Fold along_x;
  Fold along_y;
  Parameters folded;
};

Folding folding_of(const Parameters& parameters);

}  // namespace hydro::suite
