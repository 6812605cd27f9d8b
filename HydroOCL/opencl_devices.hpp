#pragma once

#include <vector>

#include "model/backend.hpp"

namespace hydro::opencl {

// The devices of all platforms. Throws `unavailable` if there are none.
std::vector<Device> devices();

}  // namespace hydro::opencl
