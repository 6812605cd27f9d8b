#pragma once

#include "device/queue.hpp"

namespace hydro::device {

// The work-group for this grid on this device. Throws for a variant that the device cannot do.
GroupShape choose_group(const Traits& traits, const Plan& plan);

}  // namespace hydro::device
