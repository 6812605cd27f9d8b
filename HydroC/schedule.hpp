#pragma once

#include <functional>
#include <span>

#include "kernel.hpp"

namespace hydro::cpu {

// Steps `tiles` on all threads, and returns the largest signal speed. The calling thread calls `poll`, if
// there is one, between its tiles until that returns true.
double step_tiles(const Kernel& kernel, const Step& step, std::span<const Box> tiles,
                  const std::function<bool()>& poll = {});

// Both steps of a pair, as tasks: a tile takes its second step once the tiles that it reads have taken their
// first. `tiles` must cover the whole block.
double step_pair_as_graph(const Kernel& kernel, const Step& first, const Step& second,
                          std::span<const Box> tiles);

}  // namespace hydro::cpu
