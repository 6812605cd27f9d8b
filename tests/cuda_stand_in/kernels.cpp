#include "intrinsics.hpp"

#include "../../HydroCUDA/kernels.cu"  // NOLINT(bugprone-suspicious-include)
