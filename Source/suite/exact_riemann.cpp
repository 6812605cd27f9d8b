#include "suite/exact_riemann.hpp"

#include <algorithm>
#include <cmath>

namespace hydro::suite {

ExactTube::ExactTube(const Tube& tube, double gamma) : tube_(tube), gamma_(gamma) {
  const auto gap = [&](double pressure) {
    return velocity_jump(tube.left, pressure) + velocity_jump(tube.right, pressure) + tube.right.u -
           tube.left.u;
  };
  // The gap grows with the pressure, so bisection cannot miss.
  double low = 0;
  double high = std::max(tube.left.pressure, tube.right.pressure);
  while (gap(high) < 0) high *= 2;
  for (int halving = 0; halving < 100; ++halving) {
    star_pressure_ = (low + high) / 2;
    (gap(star_pressure_) < 0 ? low : high) = star_pressure_;
  }
  star_velocity_ = tube.left.u - velocity_jump(tube.left, star_pressure_);
}

double ExactTube::sound_speed(const Gas& gas) const { return std::sqrt(gamma_ * gas.pressure / gas.density); }

// Across the shock or the rarefaction that takes `gas` to `pressure`.
double ExactTube::velocity_jump(const Gas& gas, double pressure) const {
  if (pressure > gas.pressure) {
    return (pressure - gas.pressure) /
           std::sqrt(gas.density * ((gamma_ + 1) * pressure + (gamma_ - 1) * gas.pressure) / 2);
  }
  return 2 * sound_speed(gas) / (gamma_ - 1) *
         (std::pow(pressure / gas.pressure, (gamma_ - 1) / (2 * gamma_)) - 1);
}

double ExactTube::density(double speed) const {
  const bool is_left = speed < star_velocity_;
  const Gas& gas = is_left ? tube_.left : tube_.right;
  // The speed at which the point runs into the undisturbed gas, in units of that gas's sound speed.
  const double mach = (is_left ? gas.u - speed : speed - gas.u) / sound_speed(gas);
  const double ratio = star_pressure_ / gas.pressure;
  const double mu = (gamma_ - 1) / (gamma_ + 1);
  if (ratio > 1) {
    const double shock_mach = std::sqrt(((gamma_ + 1) * ratio + gamma_ - 1) / (2 * gamma_));
    return mach > shock_mach ? gas.density : gas.density * (ratio + mu) / (mu * ratio + 1);
  }
  // Within the fan, the sound speed falls linearly from the head's to the tail's.
  const double tail_sound = std::pow(ratio, (gamma_ - 1) / (2 * gamma_));
  return gas.density * std::pow(std::clamp(1 - mu * (1 - mach), tail_sound, 1.0), 2 / (gamma_ - 1));
}

}  // namespace hydro::suite
