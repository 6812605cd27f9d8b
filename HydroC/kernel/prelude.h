// The dialect's operations on a Highway vector. Included once for each instruction set, by kernel.cpp.

namespace hn = hwy::HWY_NAMESPACE;

using scalar = std::conditional_t<HYDRO_SINGLE, float, double>;
using Lanes = hn::ScalableTag<scalar>;
using real = hn::Vec<Lanes>;
using mask = hn::Mask<Lanes>;

constexpr int lanes = static_cast<int>(hn::MaxLanes(Lanes()));

#define HYDRO_FN HWY_INLINE
#define HYDRO_LAMBDA __attribute__((always_inline)) HWY_ATTR
#define HYDRO_X86 (HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2)

HYDRO_FN real splat(double x) { return hn::Set(Lanes(), static_cast<scalar>(x)); }
HYDRO_FN real magnitude(real x) { return hn::Abs(x); }
HYDRO_FN real square_root(real x) { return hn::Sqrt(x); }
HYDRO_FN real choose(mask condition, real yes, real no) { return hn::IfThenElse(condition, yes, no); }
HYDRO_FN mask both(mask a, mask b) { return hn::And(a, b); }
HYDRO_FN bool any_lane(mask m) { return !hn::AllFalse(Lanes(), m); }
HYDRO_FN bool rarely(bool condition) { return HWY_UNLIKELY(condition); }

// Only on x86 are the instructions defined by one comparison, as the dialect wants them.
HYDRO_FN real lesser(real a, real b) { return HYDRO_X86 ? hn::Min(a, b) : choose(a < b, a, b); }
HYDRO_FN real greater(real a, real b) { return HYDRO_X86 ? hn::Max(a, b) : choose(a > b, a, b); }

#if HWY_TARGET == HWY_SCALAR
// Highway's own does not fuse here.
HYDRO_FN real mul_add(real a, real b, real c) { return real(std::fma(a.raw, b.raw, c.raw)); }
HYDRO_FN real neg_mul_add(real a, real b, real c) { return real(std::fma(-a.raw, b.raw, c.raw)); }
#else
HYDRO_FN real mul_add(real a, real b, real c) { return hn::MulAdd(a, b, c); }
HYDRO_FN real neg_mul_add(real a, real b, real c) { return hn::NegMulAdd(a, b, c); }
#endif

HYDRO_FN real halve_exponent(real x) {
  const hn::RebindToUnsigned<Lanes> bits;
  const auto seed = static_cast<hwy::MakeUnsigned<scalar>>(HYDRO_SINGLE ? 0x5F200000 : 0x5FE4000000000000);
  return hn::BitCast(Lanes(), hn::Set(bits, seed) - hn::ShiftRight<1>(hn::BitCast(bits, x)));
}

// Below AVX-512 there is no estimate in double precision, and fast math is the same as exact.
#undef HYDRO_FAST_INVERSE_ROOT
#if HWY_TARGET == HWY_AVX3 && !HYDRO_SINGLE
#define HYDRO_FAST_INVERSE_ROOT(x) refine_inverse_root(x, real{_mm512_maskz_rsqrt14_pd(0xFF, (x).raw)})
#elif HWY_TARGET != HWY_SCALAR && HYDRO_SINGLE
#define HYDRO_FAST_INVERSE_ROOT(x) refine_inverse_root(x, hn::ApproximateReciprocalSqrt(x))
#endif
