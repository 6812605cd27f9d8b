// The state of an ideal gas. Here and in the other formulas u runs along the sweep, and v across it.

typedef struct {
  real density;
  real momentum_u;
  real momentum_v;
  real energy;
} Conserved;

typedef struct {
  real density;
  real u;
  real v;
  real pressure;
} Primitive;

// The same cell, as the other sweep sees it.
HYDRO_FN Conserved turned(Conserved cell) {
  const Conserved result = {cell.density, cell.momentum_v, cell.momentum_u, cell.energy};
  return result;
}

HYDRO_FN Primitive difference(Primitive a, Primitive b) {
  const Primitive result = {a.density - b.density, a.u - b.u, a.v - b.v, a.pressure - b.pressure};
  return result;
}

// q + factor·change
HYDRO_FN Primitive shifted(Primitive q, real factor, Primitive change) {
  const Primitive result = {mul_add(factor, change.density, q.density), mul_add(factor, change.u, q.u),
                            mul_add(factor, change.v, q.v), mul_add(factor, change.pressure, q.pressure)};
  return result;
}

// 1/ρ, which the primitives and the trace share.
HYDRO_FN real specific_volume(Conserved cell, const Method* method) {
  return splat(1) / greater(cell.density, splat(method->density_floor));
}

HYDRO_FN Primitive floored(Primitive q, const Method* method) {
  q.density = greater(q.density, splat(method->density_floor));
  q.pressure = greater(q.pressure, q.density * splat(method->pressure_floor));
  return q;
}

HYDRO_FN Primitive primitive(Conserved cell, real volume, const Method* method) {
  const real u = cell.momentum_u * volume;
  const real v = cell.momentum_v * volume;
  const real internal_energy =
      neg_mul_add(splat(0.5), mul_add(cell.momentum_u, u, cell.momentum_v * v), cell.energy);
  const Primitive q = {cell.density, u, v, splat(method->gamma_minus_one) * internal_energy};
  return floored(q, method);
}

// c + max(|u|, |v|), or infinity where a value is not finite: the floors would hide a NaN.
HYDRO_FN real signal_speed(Conserved cell, const Method* method) {
  const real volume = specific_volume(cell, method);
  const Primitive q = primitive(cell, volume, method);
  const real sound = square_root(splat(method->gamma) * q.pressure * volume);
  const real speed = sound + greater(magnitude(q.u), magnitude(q.v));
  const real sum = (cell.density + cell.energy) + (cell.momentum_u + cell.momentum_v) + speed;
  return choose(magnitude(sum) < splat(INFINITY), speed, splat(INFINITY));
}

HYDRO_FN Conserved flux(Primitive q, const Method* method) {
  const real mass = q.density * q.u;
  const real kinetic = splat(0.5) * q.density * mul_add(q.u, q.u, q.v * q.v);
  const Conserved result = {mass, mul_add(mass, q.u, q.pressure), mass * q.v,
                            q.u * mul_add(splat(method->enthalpy_factor), q.pressure, kinetic)};
  return result;
}

// `ratio` is λ = Δt/dx; `low` and `high` are the fluxes through the cell's two faces.
HYDRO_FN Conserved updated(Conserved cell, Conserved low, Conserved high, real ratio) {
  const Conserved result = {mul_add(ratio, low.density - high.density, cell.density),
                            mul_add(ratio, low.momentum_u - high.momentum_u, cell.momentum_u),
                            mul_add(ratio, low.momentum_v - high.momentum_v, cell.momentum_v),
                            mul_add(ratio, low.energy - high.energy, cell.energy)};
  return result;
}
