#pragma once

// What HydroCUDA/kernels.cu takes from the CUDA language, for an ordinary C++ compiler.

// NOLINTBEGIN
#define __global__
#define __device__
#define __shared__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct StandInIndex {
  unsigned x = 0;
};
extern StandInIndex threadIdx, blockIdx, blockDim, gridDim;

void __syncthreads();
// NOLINTEND
