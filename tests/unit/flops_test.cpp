// Runs the physics on a number that counts its operations, so that the roofline's figure stays true.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "suite/roofline.hpp"

namespace hydro::counting {
namespace {

double flops = 0;

struct real {
  double value;

  auto operator<=>(const real&) const = default;
};
using mask = bool;

real costing(double cost, double value) {
  flops += cost;
  return {value};
}

real operator+(real a, real b) { return costing(1, a.value + b.value); }
real operator-(real a, real b) { return costing(1, a.value - b.value); }
real operator*(real a, real b) { return costing(1, a.value * b.value); }
real operator/(real a, real b) { return costing(1, a.value / b.value); }
real square_root(real x) { return costing(1, std::sqrt(x.value)); }
real splat(double x) { return {x}; }
real inverse_root(real x) { return splat(1) / square_root(x); }
real refine_inverse_root(real x, real /*estimate*/) { return inverse_root(x); }
real mul_add(real a, real b, real c) { return a * b + c; }
real neg_mul_add(real a, real b, real c) { return c - a * b; }
real lesser(real a, real b) { return std::min(a, b); }
real greater(real a, real b) { return std::max(a, b); }
real magnitude(real x) { return {std::abs(x.value)}; }
real choose(mask condition, real yes, real no) { return condition ? yes : no; }
mask both(mask a, mask b) { return a && b; }
bool any_lane(mask m) { return m; }
bool rarely(bool condition) { return condition; }

#define HYDRO_FN [[maybe_unused]] inline
#include "physics/gas.h"
#include "physics/riemann.h"
#include "physics/trace.h"
#undef HYDRO_FN

TEST(Roofline, CountsTheFlopsOfThePhysics) {
  const Method method = method_of({}, Precision::float64);
  const real ratio = splat(0.1);
  const Conserved cell = {splat(1), splat(0.1), splat(0.2), splat(3)};
  const real volume = specific_volume(cell, &method);
  const Primitive q = primitive(cell, volume, &method);
  const FaceStates faces = trace(q, q, q, volume, ratio, &method);
  const Conserved through = riemann_flux(faces.high, faces.low, &method);
  const Conserved next = updated(cell, through, through, ratio);
  const double sweep = flops;
  signal_speed(next, &method);
  // Two sweeps a step, and the signal speed after every second step.
  EXPECT_EQ(2 * sweep + (flops - sweep) / 2, suite::flops_per_cell_update);
}

}  // namespace
}  // namespace hydro::counting
