#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include "device/queue.hpp"
#include "model/error.hpp"

namespace hydro::opencl {

constexpr cl_uint nvidia_vendor_id = 0x10DE;
constexpr cl_uint amd_vendor_id = 0x1002;
constexpr cl_uint intel_vendor_id = 0x8086;

// The prelude, the physics and the kernels, joined by the build.
extern const char* const kernel_source;

// For a query of an extension, which a device without it refuses.
template <class T>
bool ask(const cl::Device& device, cl_device_info query, T& answer) {
  return clGetDeviceInfo(device(), query, sizeof answer, &answer, nullptr) == CL_SUCCESS;
}

// What tells the device at `place` in its platform's list from all others of the node, or else nothing.
std::string identifier(const cl::Device& device, std::size_t place);

// Each names the cause and the cure.
Error translate(const cl::Error& error);
Error failed_build(const cl::Error& error, const cl::Device& device, const cl::Program& program);
Error no_platform(const cl::Error& error);
Error no_device(const std::vector<cl::Platform>& platforms);

// The bindings test every call's status, and this turns what they throw into the program's own error.
template <class Work>
auto checked(Work work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw translate(error);
  }
}

std::unique_ptr<device::Queue> open_queue(const cl::Device& device, bool is_cpu, const device::Build& build);

}  // namespace hydro::opencl
