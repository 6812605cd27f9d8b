#include "io/colour_map.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace hydro {
namespace {

std::uint8_t encoded(double light) {
  const double level = light <= 0.0031308 ? 12.92 * light : 1.055 * std::pow(light, 1 / 2.4) - 0.055;
  return static_cast<std::uint8_t>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
}

// The constants define Björn Ottosson's OKLab space.
Colour from_oklab(double lightness, double a, double b) {
  const double l = std::pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
  const double m = std::pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
  const double s = std::pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
  return {encoded(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
          encoded(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
          encoded(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

}  // namespace

// A helix about an axis parallel to that of lightness, so that equal steps along it are equally far apart.
// The axis lies toward red, where sRGB has the most room.
ColourMap colour_map() {
  constexpr double radius = 0.115;
  constexpr double axis_a = 0.04;
  constexpr double axis_b = 0.015;
  ColourMap colours{};
  for (std::size_t i = 0; i < colours.size(); ++i) {
    const double share = static_cast<double>(i) / (colour_count - 1);
    const double angle = (-112 + 245 * share) * std::numbers::pi / 180;
    colours[i] =
        from_oklab(0.2 + 0.76 * share, axis_a + radius * std::cos(angle), axis_b + radius * std::sin(angle));
  }
  return colours;
}

}  // namespace hydro
