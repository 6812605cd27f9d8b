// The dialect in CUDA C++, after physics/scalar_prelude.h. A thread has one column.

#define HYDRO_LANES 1
#define HYDRO_GLOBAL
#define HYDRO_LOCAL
#define HYDRO_LOAD(from) (*(from))
#define HYDRO_STORE(x, to) (*(to) = (x))

using doubles = double;

HYDRO_FN float halve_exponent(float x) { return __uint_as_float(0x5F200000U - (__float_as_uint(x) >> 1)); }
HYDRO_FN double halve_exponent(double x) {
  return __longlong_as_double(0x5FE4000000000000LL - (__double_as_longlong(x) >> 1));
}

#ifdef __CUDA_ARCH__
#define HYDRO_UNROLL _Pragma("unroll")
HYDRO_FN double hardware_inverse_root(double x) {
  double estimate;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(estimate) : "d"(x));
  return estimate;
}
#define HYDRO_FAST_INVERSE_ROOT(x) \
  (HYDRO_SINGLE ? rsqrt(x) : refine_inverse_root(x, (real)hardware_inverse_root(x)))
#else
#define HYDRO_UNROLL
#endif

HYDRO_FN int item_index() { return static_cast<int>(threadIdx.x); }
HYDRO_FN int group_index() { return static_cast<int>(blockIdx.x); }
HYDRO_FN int group_size() { return static_cast<int>(blockDim.x); }
HYDRO_FN int group_count() { return static_cast<int>(gridDim.x); }
HYDRO_FN void group_barrier() { __syncthreads(); }
HYDRO_FN doubles lane_numbers() { return 0; }
