#pragma once

#include <cstdint>
#include <filesystem>

#include "io/state.hpp"

namespace hydro {

// Adds a CSV row of the clock and the totals, after a heading if the file is new. Collective.
void append_history(const std::filesystem::path& path, const State& state);

// The length of the file's heading and of its whole rows up to `step`.
std::uintmax_t history_bytes_through(const std::filesystem::path& path, std::int64_t step);

}  // namespace hydro
