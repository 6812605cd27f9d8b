// The dialect's operations on one number, for the host and for CUDA. The includer defines `scalar` and
// HYDRO_FN, and includes <cmath>, <cstdint>, <cstring> and <type_traits>.

using real = scalar;
using mask = bool;

HYDRO_FN real splat(double x) { return static_cast<real>(x); }
HYDRO_FN real mul_add(real a, real b, real c) { return std::fma(a, b, c); }
HYDRO_FN real neg_mul_add(real a, real b, real c) { return std::fma(-a, b, c); }
HYDRO_FN real magnitude(real x) { return std::fabs(x); }
HYDRO_FN real square_root(real x) { return std::sqrt(x); }
HYDRO_FN real choose(mask condition, real yes, real no) { return condition ? yes : no; }
HYDRO_FN mask both(mask a, mask b) { return a && b; }
HYDRO_FN bool any_lane(mask m) { return m; }
HYDRO_FN bool rarely(bool condition) { return __builtin_expect(static_cast<long>(condition), 0) != 0; }

#ifndef __CUDA_ARCH__
HYDRO_FN real lesser(real a, real b) { return a < b ? a : b; }
HYDRO_FN real greater(real a, real b) { return a > b ? a : b; }
#endif

HYDRO_FN real halve_exponent(real x) {
  std::conditional_t<sizeof x == 8, std::int64_t, std::int32_t> bits = 0;
  memcpy(&bits, &x, sizeof x);
  bits = static_cast<decltype(bits)>((sizeof x == 8 ? 0x5FE4000000000000 : 0x5F200000) - (bits >> 1));
  memcpy(&x, &bits, sizeof x);
  return x;
}
