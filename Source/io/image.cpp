#include "io/image.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/png_file.hpp"
#include "model/gas.hpp"
#include "model/keys.hpp"

namespace hydro {
namespace {

// A cell's place on the scale is rounded to one of this many, so that sums of them are exact in any order.
constexpr double fine_levels = 1 << 16;

// Gas at rest has no logarithm, and the rounding errors ahead of a shock would take up most of the scale.
constexpr double deepest_log_ratio = 1e-12;

// Pixels that the ranks combine in one go.
constexpr std::int64_t strip_pixels = 1 << 18;

// Puts the field that the image shows in the place of the first.
void keep_shown_field(const Fields& fields, ImageField field, const Method& method) {
  if (field == ImageField::density) return;
#pragma omp parallel for
  for (std::size_t i = 0; i < fields[0].size(); ++i) {
    const gas::Primitive cell = gas::primitive_of(gas::cell_at(fields, i), method);
    fields[0][i] = field == ImageField::energy     ? fields[3][i]
                   : field == ImageField::pressure ? cell.pressure
                                                   : std::sqrt(cell.u * cell.u + cell.v * cell.v);
  }
}

// Calls `visit(band, values)` for the shown field. Collective.
template <class Visitor>
void read_shown_field(const State& state, Visitor visit) {
  const Method method = method_of(state.parameters, Precision::float64);
  read_bands(state, [&](const Box& band, const Fields& fields) {
    keep_shown_field(fields, state.parameters.image_field, method);
    visit(band, fields[0]);
  });
}

// The values that get the first colour and the last.
struct Scale {
  double low = 0;
  double high = 0;
  bool is_log = false;

  void turn_to_levels(std::span<double> values) const {
    const auto stretched = [&](double value) { return is_log ? std::log(value) : value; };
    const double start = high > low ? stretched(low) : 0;
    const double gain = high > low ? fine_levels / (stretched(high) - start) : 0;
#pragma omp parallel for
    for (double& value : values) {
      value = value > low && high > low
                  ? static_cast<int>(std::min(gain * (stretched(value) - start) + 0.5, fine_levels))
                  : 0;
    }
  }
};

Scale scale_of(const State& state) {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  read_shown_field(state, [&](const Box& /*band*/, std::span<double> values) {
#pragma omp parallel for reduction(min : low) reduction(max : high)
    for (const double value : values) {
      low = std::min(low, value);
      high = std::max(high, value);
    }
  });
  low = -state.world.max_of(-low);
  high = state.world.max_of(high);
  const bool is_log = state.parameters.image_scale == ImageScale::log;
  return {is_log ? std::max({low, high * deepest_log_ratio, 0.0}) : low, high, is_log};
}

// One rank's share of the pixels, each a square of `side` cells: the sums of its own cells' levels.
struct Patch {
  Box box;
  std::vector<double> sums;
};

Patch reduce_own_cells(const State& state, const Scale& scale, std::int64_t side) {
  const Box& own = state.box;
  const Box box{own.x / side, own.y / side, divide_up(own.x + own.nx, side) - own.x / side,
                divide_up(own.y + own.ny, side) - own.y / side};
  std::vector<double> sums(static_cast<std::size_t>(box.cells()));
  read_shown_field(state, [&](const Box& band, std::span<double> values) {
    scale.turn_to_levels(values);
    auto level = values.begin();
    for (std::int64_t y = band.y; y < band.y + band.ny; ++y) {
      auto pixel = sums.begin() + (y / side - box.y) * box.nx;
      for (std::int64_t x = band.x, edge = (box.x + 1) * side; x < band.x + band.nx; edge += side) {
        double sum = 0;
        for (; x < std::min(edge, band.x + band.nx); ++x) sum += *level++;
        *pixel++ += sum;
      }
    }
  });
  return {box, std::move(sums)};
}

// Only the first rank's has the levels.
Picture combine(const State& state, const Patch& patch, std::int64_t side) {
  const Parameters& parameters = state.parameters;
  Picture picture{divide_up(parameters.nx, side), divide_up(parameters.ny, side), {}, {}};
  const std::int64_t rows = divide_up(strip_pixels, picture.width);
  const Box& own = patch.box;
  std::vector<double> strip;
  for (std::int64_t first = 0; first < picture.height; first += rows) {
    const std::int64_t end = std::min(first + rows, picture.height);
    strip.assign(static_cast<std::size_t>((end - first) * picture.width), 0);
    for (std::int64_t y = std::max(first, own.y); y < std::min(end, own.y + own.ny); ++y) {
      std::copy_n(patch.sums.begin() + (y - own.y) * own.nx, own.nx,
                  strip.begin() + (y - first) * picture.width + own.x);
    }
    state.world.sum(strip);
    auto sum = strip.begin();
    for (std::int64_t y = first; y < end && state.world.is_root(); ++y) {
      for (std::int64_t x = 0; x < picture.width; ++x) {
        const std::int64_t cells =
            std::min(side, parameters.nx - x * side) * std::min(side, parameters.ny - y * side);
        const double level = *sum++ * (colour_count / fine_levels) / static_cast<double>(cells);
        picture.levels.push_back(static_cast<std::uint8_t>(std::min(level, colour_count - 1.0)));
      }
    }
  }
  return picture;
}

std::string describe(const State& state, const Scale& scale, std::int64_t side) {
  std::string text;
  for (const Setting& setting : settings(state.parameters)) {
    if (setting.key == "image_field" || setting.key == "image_scale")
      text += fmt::format("{}={} ", setting.key, setting.text());
  }
  return text + fmt::format("low={} high={} cells_per_pixel={} step={} time={}", scale.low, scale.high, side,
                            state.clock.step, state.clock.time);
}

}  // namespace

void write_image(const std::filesystem::path& path, const State& state) {
  const Parameters& parameters = state.parameters;
  const std::int64_t side = divide_up(std::max(parameters.nx, parameters.ny), parameters.image_size);
  const Scale scale = scale_of(state);
  Picture picture = combine(state, reduce_own_cells(state, scale, side), side);
  picture.description = describe(state, scale, side);
  state.world.on_root([&] { write_png(path, picture, colour_map()); });
}

}  // namespace hydro
