#include "telemetry/monitor.hpp"

#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "system/ticker.hpp"

namespace hydro::telemetry {
namespace {

constexpr double least_period_s = 0.25;
constexpr double most_period_s = 10;

// Where samples are costly they come less often, so as to take this share of one core at most.
constexpr double share_of_core = 0.0025;

double thread_seconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

std::unique_ptr<Sensors> sensors_of(const Device& device, const std::filesystem::path& root) {
  if (device.type == DeviceType::cpu) return cpu_sensors(root);
  if (device.id.starts_with("GPU-")) return nvidia_sensors(device.id, root);
  if (device.id.find(':') != std::string::npos) return amd_sensors(device.id, root);
  return no_sensors("it has neither NVIDIA's UUID nor a PCI address to be found by");
}

}  // namespace

std::unique_ptr<Sensors> no_sensors(std::string obstacle) {
  auto sensors = std::make_unique<Sensors>();
  sensors->obstacle = std::move(obstacle);
  return sensors;
}

Monitor::Monitor(const Device& device, std::set<std::uint32_t> job, const std::filesystem::path& root)
    : sensors_(sensors_of(device, root)), job_(std::move(job)), first_ecc_errors_(sensors_->ecc_errors()) {
  job_.insert(getpid());
  readings_.identity = sensors_->identity;
  readings_.obstacle = sensors_->obstacle;
  readings_.is_cpu = device.type == DeviceType::cpu;
}

void Monitor::start() {
  const std::lock_guard lock(mutex_);
  if (!thread_.joinable()) {
    since_first_load_ = {};
    thread_ = start_ticker(least_period_s, [this] {
      const std::lock_guard held(mutex_);
      if (load_) sample_if_due();
    });
  }
  joules_at_start_ = sensors_->joules();
  load_.emplace();
}

void Monitor::stop() {
  const std::lock_guard lock(mutex_);
  if (!load_) return;
  const double seconds = std::exchange(load_, std::nullopt)->seconds();
  readings_.add_load(seconds, joules_at_start_, sensors_->joules());
  // The thread may miss loads that are short.
  sample_if_due();
}

Readings Monitor::readings() {
  const std::lock_guard lock(mutex_);
  Readings readings = readings_;
  const std::optional<EccErrors> first = first_ecc_errors_;
  const std::optional<EccErrors> now = sensors_->ecc_errors();
  // Counters that have been reset tell nothing.
  if (first && now && now->corrected >= first->corrected && now->uncorrected >= first->uncorrected)
    readings.new_ecc_errors = {now->corrected - first->corrected, now->uncorrected - first->uncorrected};
  return readings;
}

void Monitor::sample_if_due() {
  const double now = since_first_load_.seconds();
  if (now < next_sample_s_) return;
  const double before = thread_seconds();
  readings_.add(sensors_->sample(), now, job_);
  const double period = (thread_seconds() - before) / share_of_core;
  next_sample_s_ = now + std::clamp(period, least_period_s, most_period_s);
}

}  // namespace hydro::telemetry
