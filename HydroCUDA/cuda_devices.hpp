#pragma once

#include <vector>

#include "model/backend.hpp"

namespace hydro::cuda {

// The devices that the driver shows this process. Throws `unavailable` if there are none.
std::vector<Device> devices();

}  // namespace hydro::cuda
