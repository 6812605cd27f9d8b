// A mock of NVIDIA's management library with two GPUs, "GPU-a" and "GPU-b". Each reading of a GPU's energy is
// 50 J or 70 J above the one before.

#include <array>
#include <string_view>

namespace {

struct Gpu {
  std::string_view uuid;
  unsigned long long step_mj;
  unsigned long long total_mj;
};

std::array gpus = {Gpu{"GPU-a", 50'000, 123'456}, Gpu{"GPU-b", 70'000, 0}};
bool is_started = false;

constexpr int uninitialized = 1;
constexpr int not_found = 6;

}  // namespace

extern "C" {

int nvmlInit_v2() {
  is_started = true;
  return 0;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  if (!is_started) return uninitialized;
  for (Gpu& gpu : gpus) {
    *device = &gpu;
    if (gpu.uuid == uuid) return 0;
  }
  return not_found;
}

int nvmlDeviceGetTotalEnergyConsumption(void* device, unsigned long long* energy) {
  Gpu& gpu = *static_cast<Gpu*>(device);
  *energy = gpu.total_mj += gpu.step_mj;
  return 0;
}
}
