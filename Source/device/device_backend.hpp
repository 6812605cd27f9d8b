#pragma once

#include "device/queue.hpp"

namespace hydro::device {

// The one host driver behind CUDA and OpenCL.
std::unique_ptr<Backend> create_backend(const Traits& traits, const Plan& plan);

}  // namespace hydro::device
