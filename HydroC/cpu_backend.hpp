#pragma once

#include "model/backend.hpp"

namespace hydro::cpu {

// The processor, with as many threads as OpenMP is set to use.
Device device();

}  // namespace hydro::cpu
