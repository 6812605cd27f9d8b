#include "io/history.hpp"

#include <cstdlib>
#include <fstream>
#include <string>

#include "io/files.hpp"

namespace hydro {

void append_history(const std::filesystem::path& path, const State& state) {
  const Survey cells = survey(state);
  state.world.on_root([&] {
    const bool is_new = !std::filesystem::exists(path) || std::filesystem::is_empty(path);
    std::string text = is_new ? "step,time,dt,mass,momentum_x,momentum_y,energy\n" : "";
    text += fmt::format("{},{},{}", state.clock.step, state.clock.time, state.clock.dt);
    for (const double total : cells.totals)
      text += fmt::format(",{}", total * state.parameters.dx * state.parameters.dx);
    append_to_file(path, text + "\n");
  });
}

std::uintmax_t history_bytes_through(const std::filesystem::path& path, std::int64_t step) {
  std::ifstream file(path, std::ios::binary);
  std::uintmax_t bytes = 0;
  // The heading reads as step 0. A last line without its end was cut short.
  for (std::string line;
       std::getline(file, line) && !file.eof() && std::strtoll(line.c_str(), nullptr, 10) <= step;) {
    bytes += line.size() + 1;
  }
  return bytes;
}

}  // namespace hydro
