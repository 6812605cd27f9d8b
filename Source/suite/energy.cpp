#include "suite/energy.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>

namespace hydro::suite {
namespace {

namespace fs = std::filesystem;
using Counter = EnergyMeter::Counter;

// NVML's counter moves only every 20 to 100 ms.
constexpr double least_interval_s = 0.25;

// No package draws more, so an interval within range / this has seen one wrap at most.
constexpr double most_watts = 1000;

// The library comes with the driver. It stays loaded and started, since a sweep asks for it again.
std::vector<Counter> nvml_counters(const std::string& uuid) {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (library == nullptr) return {};
  const auto start = reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2"));
  const auto find =
      reinterpret_cast<int (*)(const char*, void**)>(dlsym(library, "nvmlDeviceGetHandleByUUID"));
  const auto energy = reinterpret_cast<int (*)(void*, unsigned long long*)>(
      dlsym(library, "nvmlDeviceGetTotalEnergyConsumption"));
  void* device = nullptr;
  if (start == nullptr || find == nullptr || energy == nullptr) return {};
  if (start() != 0 || find(uuid.c_str(), &device) != 0) return {};
  const auto read = [energy, device]() -> std::optional<double> {
    unsigned long long millijoules = 0;
    if (energy(device, &millijoules) != 0) return {};
    return static_cast<double>(millijoules) / 1e3;
  };
  return {{read, HUGE_VAL}};
}

std::optional<double> read_microjoules(const fs::path& path) {
  double microjoules = 0;
  if (!(std::ifstream(path) >> microjoules)) return {};
  return microjoules / 1e6;
}

// The other zones are parts of a package, the whole board, or a package again by another route.
std::vector<Counter> rapl_counters(const fs::path& root) {
  std::vector<Counter> counters;
  std::error_code no_folder;
  for (const auto& entry : fs::directory_iterator(root / "sys/class/powercap", no_folder)) {
    const fs::path& zone = entry.path();
    std::string name;
    std::ifstream(zone / "name") >> name;
    if (!zone.filename().string().starts_with("intel-rapl:") || !name.starts_with("package")) continue;
    counters.push_back({[zone] { return read_microjoules(zone / "energy_uj"); },
                        read_microjoules(zone / "max_energy_range_uj").value_or(0)});
  }
  return counters;
}

}  // namespace

EnergyMeter::EnergyMeter(World& world, const Device& device, const fs::path& root) : world_(world) {
  const bool is_cpu = device.type == DeviceType::cpu;
  const bool is_nvidia = device.id.starts_with("GPU-");
  source_ = is_nvidia ? "NVML" : "RAPL";
  const std::string meter = is_nvidia ? device.id : is_cpu ? "packages" : "";
  const std::vector<std::string> meters = world.gather_on_node(meter);
  if (meter.empty()) {
    obstacle_ = "only NVIDIA GPUs and CPUs have a counter that Hydro reads";
  } else if (std::find(meters.begin(), meters.end(), meter) - meters.begin() == world.node_rank()) {
    counters_ = is_nvidia ? nvml_counters(device.id) : rapl_counters(root);
    if (counters_.empty()) obstacle_ = fmt::format("{} has no counter for this device", source_);
  }
}

void EnergyMeter::start() {
  at_start_.clear();
  for (const Counter& counter : counters_) at_start_.push_back(counter.read());
}

void EnergyMeter::stop(double seconds) {
  seconds_ += seconds;
  ++intervals_;
  for (std::size_t i = 0; i < counters_.size(); ++i) {
    const std::optional<double> before = at_start_[i];
    const std::optional<double> after = counters_[i].read();
    if (!before || !after) {
      obstacle_ = fmt::format("{}'s counter cannot be read by this user or on this device", source_);
    } else if (seconds * most_watts > counters_[i].range) {
      obstacle_ = "a repeat is so long that the counter may have wrapped twice";
    } else {
      joules_ += *after - *before + (*after < *before ? counters_[i].range : 0);
    }
  }
}

Energy EnergyMeter::total() const {
  const bool is_stuck = !counters_.empty() && !(joules_ > 0 && std::isfinite(joules_));
  const std::string own = !obstacle_.empty() ? obstacle_
                          : seconds_ < least_interval_s * intervals_
                              ? fmt::format("a repeat must last {} s for the counters", least_interval_s)
                          : is_stuck ? fmt::format("{}'s counter does not advance", source_)
                                     : "";
  for (const std::string& obstacle : world_.gather(own)) {
    if (!obstacle.empty()) return {{}, obstacle};
  }
  double joules = joules_;
  world_.sum({&joules, 1});
  const std::vector<std::string> sources = world_.gather(source_);
  return {joules, fmt::format("{}", fmt::join(std::set(sources.begin(), sources.end()), "+"))};
}

}  // namespace hydro::suite
