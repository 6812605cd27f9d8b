#include <algorithm>
#include <optional>

#include "device/device_backend.hpp"
#include "opencl.hpp"

namespace hydro::opencl {
namespace {

constexpr cl_device_info amd_board_query = 0x4038;  // cl_amd_device_attribute_query

// AMD names a device after its instruction set, such as gfx90a, which several cards share.
std::string name_of(const cl::Device& device) {
  std::string name = device.getInfo<CL_DEVICE_NAME>();
  name.erase(name.find_last_not_of(' ') + 1);
  std::array<char, 256> board{};
  return ask(device, amd_board_query, board) && board[0] != 0 ? fmt::format("{} ({})", board.data(), name)
                                                              : name;
}

device::Traits traits_of(const cl::Device& device, DeviceType type) {
  device::Traits traits;
  traits.is_cpu = type == DeviceType::cpu;
  traits.max_lanes = 16;
  // Two of the processor's vectors, so that one has work while the other waits for a result.
  const int native_lanes = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE>());
  traits.default_lanes = traits.is_cpu ? std::max(1, 2 * native_lanes) : 1;
  traits.max_items = static_cast<int>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                               device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]));
  // A runtime may keep a few bytes for itself.
  traits.local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>() - 64;
  // AMD's compute units have twice the registers of NVIDIA's, and a quarter of the local memory.
  traits.has_room_to_park = device.getInfo<CL_DEVICE_VENDOR_ID>() != amd_vendor_id;
  traits.max_buffer_bytes = static_cast<double>(device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>());
  traits.open = [device, is_cpu = traits.is_cpu](const device::Build& build) {
    return open_queue(device, is_cpu, build);
  };
  return traits;
}

Device describe(const cl::Platform& platform, const cl::Device& device, std::size_t place) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  Device result;
  result.backend = "opencl";
  result.name = name_of(device);
  result.vendor = device.getInfo<CL_DEVICE_VENDOR>();
  result.type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::gpu
                : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu
                                                   : DeviceType::accelerator;
  result.driver =
      fmt::format("{} {}", platform.getInfo<CL_PLATFORM_NAME>(), device.getInfo<CL_DRIVER_VERSION>());
  result.id = identifier(device, place);
  result.memory_bytes = static_cast<double>(device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>());
  result.uses_host_memory = device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() == CL_TRUE;
  result.has_double = device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos;
  result.compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  device::equip(result, traits_of(device, result.type));
  return result;
}

}  // namespace

// The devices of every platform.
std::vector<Device> devices() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    throw no_platform(error);
  }
  std::vector<Device> found;
  std::optional<Error> fault;
  for (const cl::Platform& platform : platforms) {
    // A driver without its card, or a broken one, must not hide the others.
    try {
      std::vector<cl::Device> own;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &own);
      for (std::size_t place = 0; place < own.size(); ++place) {
        found.push_back(describe(platform, own[place], place));
        found.back().index = static_cast<int>(found.size()) - 1;
      }
    } catch (const cl::Error& error) {
      if (error.err() != CL_DEVICE_NOT_FOUND) fault = translate(error);
    }
  }
  if (!found.empty()) return found;
  throw fault ? unavailable("{}", fault->what()) : checked([&] { return no_device(platforms); });
}

}  // namespace hydro::opencl
