#pragma once

#include "model/problems.hpp"

namespace hydro::suite {

// The exact solution of a shock tube without a vacuum (Toro, Riemann Solvers and Numerical Methods for Fluid
// Dynamics, chapter 4). It shares no code with the solver that it judges.
class ExactTube {
 public:
  ExactTube(const Tube& tube, double gamma);

  [[nodiscard]] double star_pressure() const { return star_pressure_; }
  [[nodiscard]] double star_velocity() const { return star_velocity_; }

  // At x/t = `speed`, with x counted from where the two gases first met.
  [[nodiscard]] double density(double speed) const;

 private:
  [[nodiscard]] double sound_speed(const Gas& gas) const;
  [[nodiscard]] double velocity_jump(const Gas& gas, double pressure) const;

  Tube tube_;
  double gamma_;
  double star_pressure_ = 0;
  double star_velocity_ = 0;
};

}  // namespace hydro::suite
