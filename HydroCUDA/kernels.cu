// Compiled once for each precision and kind of math.

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "kernels.hpp"

#define HYDRO_FN [[maybe_unused]] __device__ __forceinline__

extern __shared__ double shared_memory[];

namespace hydro::cuda {
namespace {

using int64 = std::int64_t;
using scalar = std::conditional_t<HYDRO_SINGLE, float, double>;

#include "physics/scalar_prelude.h"
#include "prelude.cuh"

#include "physics/method.h"

#include "physics/clock.h"
#include "physics/gas.h"
#include "physics/ghosts.h"
#include "physics/roots.h"

#include "physics/riemann.h"
#include "physics/trace.h"

#include "device/kernel/job.h"

#include "device/kernel/cells.h"

#include "device/kernel/service.h"
#include "device/kernel/step.h"

#define HYDRO_KERNEL(name)                                                                                   \
  __global__ void __launch_bounds__(max_block_size, 2) name##_kernel(const Job job, const Buffers buffers) { \
    name(&job, &buffers, reinterpret_cast<scalar*>(shared_memory));                                          \
  }
#include "device/kernel/kernels.h"
#undef HYDRO_KERNEL

}  // namespace

template <>
const void* kernel_address<HYDRO_SINGLE, HYDRO_FAST_MATH>(int index) {
  const void* const addresses[] = {
#define HYDRO_KERNEL(name) reinterpret_cast<const void*>(name##_kernel),
#include "device/kernel/kernels.h"
  };
  return addresses[index];
}

}  // namespace hydro::cuda
