#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/grid.hpp"
#include "model/parameters.hpp"

namespace hydro {

// `waves` repeats after this many cells along each axis.
constexpr std::int64_t waves_period = 250;

std::vector<std::string_view> problem_names();

// A named problem on nx by ny cells, with its own dx, gamma, tend and boundaries.
Parameters named_problem(std::string_view name, std::int64_t nx, std::int64_t ny);

// A few words for the header, such as "testcase 1, a blast in the corner".
std::string describe_problem(const Parameters& parameters);

// Writes the starting state of `box`, which is in the coordinates of the whole grid. Thread-safe.
void initial_state(const Parameters& parameters, const Box& box, const Fields& fields);

}  // namespace hydro
