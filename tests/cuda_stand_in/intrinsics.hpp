#pragma once

// What HydroCUDA/kernels.cu takes from the CUDA language, for an ordinary C++ compiler.

#include <bit>
#include <cmath>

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

inline unsigned __float_as_uint(float x) { return std::bit_cast<unsigned>(x); }
inline float __uint_as_float(unsigned x) { return std::bit_cast<float>(x); }
inline long long __double_as_longlong(double x) { return std::bit_cast<long long>(x); }
inline double __longlong_as_double(long long x) { return std::bit_cast<double>(x); }
// NOLINTEND
