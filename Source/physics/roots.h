// Reciprocal square roots from multiplies alone. The hardware's divider is the scarcest unit on a CPU, and a
// GPU builds its own roots in much this way. Each operation here is exactly specified, so all backends agree.

// Turns a relative error of ε in `estimate` into 2.5·ε³.
HYDRO_FN real refine_inverse_root(real x, real estimate) {
  const real error = neg_mul_add(x * estimate, estimate, splat(1));
  return mul_add(estimate * error, mul_add(error, splat(0.375), splat(0.5)), estimate);
}

// 1/√x to 4e-7. `halve_exponent` gives y with x·y² in [3/4, 27/32]; the cubic is minimax for 1/√t there.
HYDRO_FN real estimate_inverse_root(real x) {
  const real y = halve_exponent(x);
  const real t = x * y * y;
  const real high = mul_add(t, splat(-0.694117023281), splat(2.322586538802));
  return y * mul_add(mul_add(high, t, splat(-3.082193507645)), t, splat(2.452720885902));
}

// 1/√x to within an ulp or so, for a normal x > 0.
HYDRO_FN real inverse_root(real x) {
#if HYDRO_FAST_MATH && defined(HYDRO_FAST_INVERSE_ROOT)
  return HYDRO_FAST_INVERSE_ROOT(x);
#else
  return refine_inverse_root(x, estimate_inverse_root(x));
#endif
}
