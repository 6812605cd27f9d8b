// The dialect in OpenCL C. The host defines HYDRO_LANES, HYDRO_ITEMS, HYDRO_SINGLE and HYDRO_FAST_MATH.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF

#define HYDRO_FN static inline __attribute__((always_inline))
#define HYDRO_GLOBAL __global
#define HYDRO_LOCAL __local
#define HYDRO_UNROLL _Pragma("unroll")
#define HYDRO_NO_UNROLL _Pragma("unroll 1")

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if HYDRO_LANES == 1
#define WIDE(type) type
#define HYDRO_LOAD(from) (*(from))
#define HYDRO_STORE(x, to) (*(to) = (x))
#else
#define WIDE(type) JOIN(type, HYDRO_LANES)
#define HYDRO_LOAD(from) WIDE(vload)(0, from)
#define HYDRO_STORE(x, to) WIDE(vstore)(x, 0, to)
#endif

#if HYDRO_SINGLE
#define SCALAR float
#define BITS int
#define EXPONENT_SEED 0x5F200000
#else
#define SCALAR double
#define BITS long
#define EXPONENT_SEED 0x5FE4000000000000L
#endif

#define int64 long

typedef SCALAR scalar;
typedef WIDE(SCALAR) real;
typedef WIDE(double) doubles;

// A comparison of vectors gives -1 in each lane where it holds, and one of scalars gives 1.
#if HYDRO_LANES == 1
typedef bool mask;
#define any_lane(m) (m)
#else
typedef WIDE(BITS) mask;
// PoCL's any() is a branch for each lane.
HYDRO_FN bool any_of2(long2 m) { return (m.x | m.y) != 0; }
HYDRO_FN bool any_of4(long4 m) { return any_of2(m.lo | m.hi); }
HYDRO_FN bool any_of8(long8 m) { return any_of4(m.lo | m.hi); }
HYDRO_FN bool any_of16(long16 m) { return any_of8(m.lo | m.hi); }
#define any_lane(m) WIDE(any_of)(WIDE(convert_long)(m))
#endif

HYDRO_FN real splat(double x) { return (real)((scalar)x); }
HYDRO_FN real mul_add(real a, real b, real c) { return fma(a, b, c); }
HYDRO_FN real neg_mul_add(real a, real b, real c) { return fma(-a, b, c); }
HYDRO_FN real magnitude(real x) { return fabs(x); }
HYDRO_FN real square_root(real x) { return sqrt(x); }
HYDRO_FN real choose(mask condition, real yes, real no) { return condition ? yes : no; }
HYDRO_FN mask both(mask a, mask b) { return a && b; }
HYDRO_FN bool rarely(bool condition) { return condition; }

// NVIDIA's compiler turns a comparison with a constant into min.f64, which differs for -0.
#if defined(__NV_CL_C_VERSION) && HYDRO_LANES == 1 && !HYDRO_SINGLE
HYDRO_FN real lesser(real a, real b) {
  __asm__("{ .reg .pred p; setp.lt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(a) : "d"(a), "d"(b));
  return a;
}
HYDRO_FN real greater(real a, real b) {
  __asm__("{ .reg .pred p; setp.gt.f64 p, %1, %2; selp.f64 %0, %1, %2, p; }" : "=d"(a) : "d"(a), "d"(b));
  return a;
}
#else
HYDRO_FN real lesser(real a, real b) { return a < b ? a : b; }
HYDRO_FN real greater(real a, real b) { return a > b ? a : b; }
#endif

HYDRO_FN real halve_exponent(real x) {
  return JOIN(as_, WIDE(SCALAR))(EXPONENT_SEED - (JOIN(as_, WIDE(BITS))(x) >> 1));
}

#define HYDRO_FAST_INVERSE_ROOT(x) rsqrt(x)

// OpenCL's own prefetch() does nothing on PoCL.
#if HYDRO_LANES > 1 && defined(__x86_64__)
#define HYDRO_PREFETCH(at) __builtin_prefetch((const void*)(size_t)(at))
#endif

HYDRO_FN int item_index() { return (int)get_local_id(0); }
HYDRO_FN int group_index() { return (int)get_group_id(0); }
HYDRO_FN int group_size() { return HYDRO_ITEMS; }
HYDRO_FN int group_count() { return (int)get_num_groups(0); }
HYDRO_FN void group_barrier() { barrier(CLK_LOCAL_MEM_FENCE); }

HYDRO_FN doubles lane_numbers() {
  const double numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return HYDRO_LOAD(numbers);
}

// A struct cannot carry buffers to a kernel, so each kernel gathers them into one.
#define HYDRO_KERNEL(name)                                                                                   \
  __kernel __attribute__((reqd_work_group_size(HYDRO_ITEMS, 1, 1))) void name##_kernel(                      \
      const Job job, __global scalar* s0, __global scalar* s1, __global scalar* s2, __global scalar* s3,     \
      __global scalar* t0, __global scalar* t1, __global scalar* t2, __global scalar* t3,                    \
      __global Clock* clock, __global const Tile* tiles, __global scalar* speeds, __global scalar* packed) { \
    __local scalar trade[trade_slots * (HYDRO_ITEMS + 2) * HYDRO_LANES] __attribute__((aligned(64)));        \
    const Buffers buffers = {{s0, s1, s2, s3}, {t0, t1, t2, t3}, clock, tiles, speeds, packed};              \
    name(&job, &buffers, trade);                                                                             \
  }
