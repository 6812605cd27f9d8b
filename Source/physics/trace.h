// Limited slopes, and the states that they give on a cell's two faces half a step later.

typedef struct {
  Primitive low;
  Primitive high;
} FaceStates;

// Holds `x` between 0 and the nearer of `least` and `most`; 0 where those two differ in sign.
HYDRO_FN real toward_zero(real x, real least, real most) {
  return lesser(greater(x, lesser(most, splat(0))), greater(least, splat(0)));
}

HYDRO_FN real limited(real a, real b, real limit) {
  return toward_zero(splat(0.5) * (a + b), limit * lesser(a, b), limit * greater(a, b));
}

HYDRO_FN Primitive slopes(Primitive before, Primitive q, Primitive after, const Method* method) {
  const Primitive a = difference(q, before);
  const Primitive b = difference(after, q);
  if (method->slope_limit == 1) {
    const Primitive minmod = {toward_zero(a.density, b.density, b.density), toward_zero(a.u, b.u, b.u),
                              toward_zero(a.v, b.v, b.v), toward_zero(a.pressure, b.pressure, b.pressure)};
    return minmod;
  }
  const real limit = splat(method->slope_limit);
  const Primitive result = {limited(a.density, b.density, limit), limited(a.u, b.u, limit),
                            limited(a.v, b.v, limit), limited(a.pressure, b.pressure, limit)};
  return result;
}

// Every wave counts in full, so the sum over waves needs no sound speed.
HYDRO_FN FaceStates trace_muscl(Primitive q, Primitive dq, real volume, real ratio, const Method* method) {
  const Primitive drift = {mul_add(q.u, dq.density, q.density * dq.u),
                           mul_add(q.u, dq.u, dq.pressure * volume), q.u * dq.v,
                           mul_add(q.u, dq.pressure, splat(method->gamma) * q.pressure * dq.u)};
  const Primitive centre = shifted(q, splat(-0.5) * ratio, drift);
  const FaceStates faces = {shifted(centre, splat(-0.5), dq), shifted(centre, splat(0.5), dq)};
  return faces;
}

// A slope, split into its four waves.
typedef struct {
  real sound;
  real sound_squared;
  real backward;
  real forward;
  real entropy;
  real shear;
} Waves;

// f of a wave that runs toward the face at `speed`.
HYDRO_FN real wave_share(real speed, real ratio, const Method* method) {
  const real receding = splat(method->scheme == scheme_plmde ? 1 : 0);
  return choose(speed > splat(0), neg_mul_add(ratio, speed, splat(1)), receding);
}

// Σ f·α·r for the face on side `side`: −1 is the low one, +1 the high one.
HYDRO_FN Primitive wave_sum(Waves waves, real u, real volume, real side, real ratio, const Method* method) {
  const real backward = wave_share(side * (u - waves.sound), ratio, method) * waves.backward;
  const real forward = wave_share(side * (u + waves.sound), ratio, method) * waves.forward;
  const real advected = wave_share(side * u, ratio, method);
  const Primitive sum = {mul_add(advected, waves.entropy, forward + backward),
                         (forward - backward) * (waves.sound * volume), advected * waves.shear,
                         (forward + backward) * waves.sound_squared};
  return sum;
}

HYDRO_FN FaceStates trace_waves(Primitive q, Primitive dq, real volume, real ratio, const Method* method) {
  const real sound_squared = splat(method->gamma) * q.pressure * volume;
  const real slowness = inverse_root(sound_squared);
  const real compression = dq.pressure * slowness * slowness;
  const real push = q.density * dq.u * slowness;
  const Waves waves = {sound_squared * slowness,          sound_squared,
                       splat(0.5) * (compression - push), splat(0.5) * (compression + push),
                       dq.density - compression,          dq.v};
  const FaceStates faces = {shifted(q, splat(-0.5), wave_sum(waves, q.u, volume, splat(-1), ratio, method)),
                            shifted(q, splat(0.5), wave_sum(waves, q.u, volume, splat(1), ratio, method))};
  return faces;
}

// The face states of cell `q`, floored as the Riemann problem wants them.
HYDRO_FN FaceStates trace(Primitive before, Primitive q, Primitive after, real volume, real ratio,
                          const Method* method) {
  const Primitive dq = slopes(before, q, after, method);
  const FaceStates raw = method->scheme == scheme_muscl ? trace_muscl(q, dq, volume, ratio, method)
                                                        : trace_waves(q, dq, volume, ratio, method);
  const FaceStates faces = {floored(raw.low, method), floored(raw.high, method)};
  return faces;
}
