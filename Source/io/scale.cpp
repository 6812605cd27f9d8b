#include "io/scale.hpp"

#include <algorithm>
#include <cmath>

#include "model/error.hpp"

namespace hydro {
namespace {

// Gas at rest has no logarithm, and the rounding errors ahead of a shock would take up most of the scale.
constexpr double deepest_log_ratio = 1e-12;

// The least of 1, 2 and 5 times a power of ten that is `least` or more.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  const double ratio = least / power;
  return power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

}  // namespace

double Scale::place_of(double value) const {
  if (high == low) return stretch == Stretch::root ? 0 : 0.5;
  value = std::clamp(value, low, high);
  if (stretch == Stretch::log) return std::log(value / low) / std::log(high / low);
  const double share = (value - low) / (high - low);
  return stretch == Stretch::root ? std::sqrt(share) : share;
}

double Scale::value_at(double place) const {
  if (high == low) return low;
  if (stretch == Stretch::log) return low * std::pow(high / low, place);
  return low + (high - low) * (stretch == Stretch::root ? place * place : place);
}

std::vector<Tick> Scale::ticks(int count) const {
  if (high == low) return {{low, label(low)}};
  const bool by_decades = stretch == Stretch::log && high > 30 * low;
  const double from = by_decades ? std::log10(low) : low;
  const double to = by_decades ? std::log10(high) : high;
  const double step = by_decades ? std::ceil((to - from) / count) : round_step((to - from) / count);
  // Rounding must not cost an end its tick.
  constexpr double slack = 1e-9;
  std::vector<Tick> all;
  for (int k = 0; k <= count; ++k) {
    const double at = (std::ceil(from / step - slack) + k) * step;
    if (!(at <= to + slack * step)) break;
    const double value = by_decades ? std::pow(10, at) : at;
    all.push_back({value, label(value)});
  }
  return all;
}

std::string Scale::label(double value) const {
  const double narrowness = high > low ? std::max(-low, high) / (high - low) : 1;
  const int digits = std::clamp(4 + static_cast<int>(std::log10(narrowness)), 4, 17);
  return fmt::format("{:.{}g}", value + 0.0, digits);
}

Scale scale_for(const Parameters& parameters, Extremes cells) {
  const bool has_min = parameters.image_min != no_image_limit;
  const bool has_max = parameters.image_max != no_image_limit;
  const bool is_log = parameters.image_scale == ImageScale::log;
  Scale scale{cells.least, cells.greatest};
  if (is_log) {
    scale.stretch = Scale::Stretch::log;
  } else if (parameters.image_field == ImageField::schlieren) {
    scale = {0, cells.greatest, Scale::Stretch::root};
  } else if (parameters.image_field == ImageField::vorticity) {
    scale.high = has_max && parameters.image_max > 0 ? parameters.image_max
                 : has_min && parameters.image_min < 0
                     ? -parameters.image_min
                     : std::max(std::abs(cells.least), std::abs(cells.greatest));
    scale.low = 0 - scale.high;
  }
  if (has_max) scale.high = parameters.image_max;
  if (is_log) scale.low = std::max(scale.low, scale.high * deepest_log_ratio);
  if (has_min) scale.low = parameters.image_min;
  if (scale.low < scale.high) return scale;

  // Cells that all lie beyond a fixed end must take that end's colour, so the range needs some width.
  const auto width_at = [](double end) { return end == 0 ? 1 : std::abs(end) / 2; };
  if (has_min) {
    scale.high = scale.low + width_at(scale.low);
  } else {
    scale.low = scale.high - (has_max ? width_at(scale.high) : 0);
  }
  return scale;
}

void check_image_limits(const Parameters& parameters) {
  const double low = parameters.image_min;
  const double high = parameters.image_max;
  if (low != no_image_limit && low >= high)
    throw bad_input("image_min={} must be below image_max={}", low, high);
  if (parameters.image_scale == ImageScale::log && std::min(low, high) <= 0) {
    throw bad_input("{}={} has no logarithm. Give a value above 0, or image_scale=linear",
                    low <= 0 ? "image_min" : "image_max", std::min(low, high));
  }
}

}  // namespace hydro
