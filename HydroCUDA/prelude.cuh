// The dialect in CUDA C++, after physics/scalar_prelude.h. A thread has one column.

#define HYDRO_LANES 1
#define HYDRO_GLOBAL
#define HYDRO_LOCAL
#define HYDRO_NO_UNROLL
#define HYDRO_LOAD(from) (*(from))
#define HYDRO_STORE(x, to) (*(to) = (x))

using doubles = double;

#ifdef __CUDA_ARCH__
#define HYDRO_UNROLL _Pragma("unroll")

// From `a < 0 ? a : 0` nvcc would make min.f64, which differs for -0 and is slower besides.
HYDRO_FN double lesser(double a, double b) {
  asm("{ .reg .pred p; setp.lt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(a) : "d"(a), "d"(b));
  return a;
}
HYDRO_FN double greater(double a, double b) {
  asm("{ .reg .pred p; setp.gt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(a) : "d"(a), "d"(b));
  return a;
}
HYDRO_FN float lesser(float a, float b) { return fminf(a, b); }
HYDRO_FN float greater(float a, float b) { return fmaxf(a, b); }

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
