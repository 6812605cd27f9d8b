#pragma once

#include <mutex>
#include <thread>

#include "model/backend.hpp"
#include "model/stopwatch.hpp"
#include "telemetry/readings.hpp"

namespace hydro::telemetry {

// Watches one device from a thread of its own. A process may have several. It knows nothing of MPI.
class Monitor {
 public:
  // `job` has the ids of the job's other processes on this node, which are no strangers on a GPU.
  // `root` holds proc/ and sys/.
  explicit Monitor(const Device& device, std::set<std::uint32_t> job = {},
                   const std::filesystem::path& root = "/");

  // Samples and energy count only between these two. Call them around each load, outside its timing.
  void start();
  void stop();

  // So far. ECC errors count from the monitor's making, under load or not.
  [[nodiscard]] Readings readings();

 private:
  void sample_if_due();

  std::unique_ptr<Sensors> sensors_;
  std::set<std::uint32_t> job_;
  std::optional<EccErrors> first_ecc_errors_;
  Readings readings_;
  Stopwatch since_first_load_;
  std::optional<Stopwatch> load_;
  Number joules_at_start_;
  double next_sample_s_ = 0;
  std::mutex mutex_;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace hydro::telemetry
