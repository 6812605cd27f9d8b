#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "io/state.hpp"

namespace hydro {

// One VTK image file (.vti), whole or not at all. Each rank writes its own cells. Collective.
void write_frame(const std::filesystem::path& path, const State& state);

struct TimedFrame {
  double time = 0;
  std::string file;  // from the index's folder; one of hydro's own names, which need no escapes
};

// ParaView's index of frames (.pvd). Call it on one rank.
void write_frame_index(const std::filesystem::path& path, std::span<const TimedFrame> frames);

}  // namespace hydro
