#include "simulation/wall_limit.hpp"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <sstream>

#include "model/stopwatch.hpp"

namespace hydro {
namespace {

const Stopwatch since_launch;

// A date, in seconds since 1970, on the scale of `wall_seconds`.
double from_date(double date) {
  const std::chrono::duration<double> now = std::chrono::system_clock::now().time_since_epoch();
  return date - now.count() + wall_seconds();
}

std::optional<double> positive_number(const std::string& text) {
  std::istringstream words(text);
  double value = 0;
  std::string rest;
  if (words >> value && !(words >> rest) && value > 0) return value;
  return {};
}

bool is_set(const char* variable) {
  const char* text = std::getenv(variable);
  return text != nullptr && *text != '\0';
}

double seconds_in(const char* variable) {
  const std::string text = std::getenv(variable);
  if (const auto seconds = positive_number(text)) return *seconds;
  throw bad_input("{} is `{}`, which is not a positive number of seconds", variable, text);
}

// Slurm 22.05 and older tell the end only through squeue. A job without a limit has a word there.
std::optional<double> ask_slurm_for_end(Console& console) {
  // An array's own number would list all of its tasks. The shell expands the variables, as single words.
  const std::string command = fmt::format(
      R"(SLURM_TIME_FORMAT=%s timeout 20 squeue -h -j "{}" -o %e 2>/dev/null </dev/null)",
      is_set("SLURM_ARRAY_TASK_ID") ? "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID" : "$SLURM_JOB_ID");
  std::array<char, 64> line{};
  std::FILE* pipe = popen(command.c_str(), "r");
  const bool has_answer = pipe != nullptr && std::fgets(line.data(), line.size(), pipe) != nullptr;
  if (pipe != nullptr) pclose(pipe);
  if (!has_answer) console.warning("squeue did not tell when this Slurm job ends. --max-time sets a limit");
  return positive_number(line.data());
}

WallLimit limit_of_environment(Console& console) {
  for (const char* variable : {"HYDROC_MAXTIME", "BRIDGE_MPRUN_MAXTIME", "BRIDGE_MSUB_MAXTIME"}) {
    if (!is_set(variable)) continue;
    const double start = is_set("HYDROC_START_TIME") ? from_date(seconds_in("HYDROC_START_TIME")) : 0;
    return {start + seconds_in(variable), variable};
  }
  const std::optional<double> end = is_set("SLURM_JOB_END_TIME")
                                        ? positive_number(std::getenv("SLURM_JOB_END_TIME"))
                                    : is_set("SLURM_JOB_ID") ? ask_slurm_for_end(console)
                                                             : std::nullopt;
  return end ? WallLimit{from_date(*end), "Slurm"} : WallLimit{};
}

}  // namespace

double wall_seconds() { return since_launch.seconds(); }

WallLimit find_wall_limit(World& world, double max_time, Console& console) {
  if (max_time > 0) return {max_time, "--max-time"};
  WallLimit limit;
  world.on_root([&] { limit = limit_of_environment(console); });
  return {world.max_of(world.is_root() ? limit.seconds : -HUGE_VAL), world.broadcast(limit.source, 0)};
}

}  // namespace hydro
