#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/backend.hpp"
#include "parallel/world.hpp"

namespace hydro::suite {

struct Energy {
  std::optional<double> joules;  // of all ranks' devices
  std::string source;            // "NVML", "RAPL" or "NVML+RAPL"; without `joules`, why there are none
};

// Adds up what a job's devices use between each `start` and `stop`: an NVIDIA GPU by NVML, and a CPU by the
// RAPL counters of its node's packages. One that several ranks use counts once.
class EnergyMeter {
 public:
  // `root` holds sys/. Collective.
  EnergyMeter(World& world, const Device& device, const std::filesystem::path& root = "/");

  void start();
  // `seconds` have passed since the start.
  void stop(double seconds);

  // Collective.
  [[nodiscard]] Energy total() const;

  // A reading in joules, which goes back to 0 at `range`.
  struct Counter {
    std::function<std::optional<double>()> read;
    double range = 0;
  };

 private:
  World& world_;
  std::string source_;
  std::string obstacle_;
  std::vector<Counter> counters_;
  std::vector<std::optional<double>> at_start_;
  double joules_ = 0;
  double seconds_ = 0;
  int intervals_ = 0;
};

}  // namespace hydro::suite
