#include "io/drawing.hpp"

#include <cairo.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <sstream>

#include "io/image_layout.hpp"
#include "model/error.hpp"
#include "model/keys.hpp"

namespace hydro {
namespace {

// The rest of the palette: the colour bar, then greys from the paper to the ink.
constexpr int first_bar_shade = top_shade + 1;
constexpr int bar_shades = 63;
constexpr int first_grey = first_bar_shade + bar_shades;
constexpr int greys = 256 - first_grey;

// A box, for cairo.
struct Frame {
  explicit Frame(const Box& box)
      : left(static_cast<double>(box.x)),
        top(static_cast<double>(box.y)),
        right(static_cast<double>(box.x + box.nx)),
        bottom(static_cast<double>(box.y + box.ny)) {}

  [[nodiscard]] double x_at(double place) const { return std::lerp(left, right, place); }

  double left;
  double top;
  double right;
  double bottom;
};

// Black lines and text on some rows of an image.
class Ink {
 public:
  Ink(const ImageLayout& layout, std::int64_t first_row, std::int64_t end_row)
      : em_(static_cast<double>(layout.em)),
        first_row_(first_row),
        surface_(cairo_image_surface_create(CAIRO_FORMAT_A8, static_cast<int>(layout.width),
                                            static_cast<int>(end_row - first_row)),
                 cairo_surface_destroy),
        pen_(cairo_create(surface_.get()), cairo_destroy) {
    cairo_translate(pen(), 0, -static_cast<double>(first_row));
    // This font is part of cairo, so a node needs no font files.
    cairo_select_font_face(pen(), "@cairo:", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(pen(), em_);
    cairo_set_line_join(pen(), CAIRO_LINE_JOIN_ROUND);
  }

  [[nodiscard]] cairo_t* pen() const { return pen_.get(); }
  [[nodiscard]] double em() const { return em_; }

  [[nodiscard]] double width_of(const std::string& text) const {
    cairo_text_extents_t extents{};
    cairo_text_extents(pen(), text.c_str(), &extents);
    return extents.x_advance;
  }

  // `anchor` is 0 for a text that starts at `x`, and 1 for one that ends there.
  void write(const std::string& text, double x, double baseline, double anchor) const {
    cairo_move_to(pen(), std::round(x - anchor * width_of(text)), std::round(baseline));
    cairo_show_text(pen(), text.c_str());
  }

  // Along x or along y, on whole pixels.
  void rule(double x, double y, double to_x, double to_y, double darkness = 1) const {
    const double thickness = std::round(em_ / 16);
    cairo_set_source_rgba(pen(), 0, 0, 0, darkness);
    cairo_rectangle(pen(), std::floor(x), std::floor(y), std::floor(to_x) - std::floor(x) + thickness,
                    std::floor(to_y) - std::floor(y) + thickness);
    cairo_fill(pen());
    cairo_set_source_rgb(pen(), 0, 0, 0);
  }

  void outline(const Frame& frame) const {
    const double thickness = std::round(em_ / 16);
    const double left = frame.left - thickness;
    const double top = frame.top - thickness;
    for (const double y : {top, frame.bottom}) rule(left, y, frame.right, y);
    for (const double x : {left, frame.right}) rule(x, top, x, frame.bottom);
  }

  void print_on(Raster& raster) const {
    if (const cairo_status_t status = cairo_status(pen()); status != CAIRO_STATUS_SUCCESS)
      throw failure("cannot draw an image: {}", cairo_status_to_string(status));
    cairo_surface_t* surface = surface_.get();
    cairo_surface_flush(surface);
    for (std::int64_t y = 0; y < cairo_image_surface_get_height(surface); ++y) {
      const unsigned char* row =
          cairo_image_surface_get_data(surface) + y * cairo_image_surface_get_stride(surface);
      std::transform(row, row + raster.width, &raster.pixels[(first_row_ + y) * raster.width], [](int cover) {
        return static_cast<std::uint8_t>(first_grey + (cover * (greys - 1) + 127) / 255);
      });
    }
  }

 private:
  double em_;
  std::int64_t first_row_;
  std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> surface_;
  std::unique_ptr<cairo_t, void (*)(cairo_t*)> pen_;
};

void write_heading(const Ink& ink, const Frame& frame, const Parameters& parameters, const Caption& caption) {
  std::string name(spellings(ImageField{})[static_cast<std::size_t>(parameters.image_field)].word);
  if (parameters.image_field == ImageField::schlieren) name += ": |grad density|";
  if (parameters.image_field == ImageField::vorticity && parameters.image_scale == ImageScale::log)
    name = "|vorticity|";
  ink.write(name, frame.left, 1.7 * ink.em(), 0);
  ink.write(fmt::format("t = {:.5g}   step {}", caption.time, caption.step), frame.right, 1.7 * ink.em(), 1);
}

// Below `frame`. The first ticks come first, and one whose label finds no room is left out.
void mark_along_x(const Ink& ink, const Frame& frame, const Scale& scale, const std::vector<Tick>& ticks,
                  double overhang) {
  std::vector<std::pair<double, double>> taken;
  for (const Tick& tick : ticks) {
    const double x = frame.x_at(scale.place_of(tick.value));
    const double width = ink.width_of(tick.label);
    const double start =
        std::min(std::max(x - width / 2, frame.left - overhang), frame.right + overhang - width);
    const auto is_near = [&](const auto& other) {
      return start < other.second + ink.em() && other.first < start + width + ink.em();
    };
    if (std::any_of(taken.begin(), taken.end(), is_near)) continue;
    taken.emplace_back(start, start + width);
    ink.rule(x, frame.bottom, x, frame.bottom + 0.3 * ink.em());
    ink.write(tick.label, start, frame.bottom + 1.5 * ink.em(), 0);
  }
}

void draw_bar(Raster& raster, const ImageLayout& layout, const Caption& caption, const Scale& own) {
  const Scale& shown = caption.shown;
  const Ink ink(layout, layout.area.y + layout.area.ny, layout.height);
  std::vector<Tick> ticks = shown.ticks(8);
  if (shown.high > shown.low) {
    const bool has_lower = caption.cells.least < shown.low || own.low < shown.low;
    ticks.insert(ticks.begin(),
                 {{shown.low, (has_lower ? "<" : "") + shown.label(shown.low)},
                  {shown.high, (caption.cells.greatest > shown.high ? ">" : "") + shown.label(shown.high)}});
  }
  const Box& bar = layout.bar;
  ink.outline(Frame(bar));
  mark_along_x(ink, Frame(bar), shown, ticks, ink.em() / 2);
  ink.print_on(raster);
  for (std::int64_t y = bar.y; y < bar.y + bar.ny; ++y) {
    for (std::int64_t x = 0; x < bar.nx; ++x)
      raster.pixels[y * raster.width + bar.x + x] =
          static_cast<std::uint8_t>(first_bar_shade + x * bar_shades / bar.nx);
  }
}

void draw_map(Raster& raster, const ImageLayout& layout, const Parameters& parameters,
              const Caption& caption) {
  const Box& area = layout.area;
  const Ink ink(layout, 0, area.y);
  write_heading(ink, Frame(layout.bar), parameters, caption);
  ink.print_on(raster);
  for (std::int64_t y = area.y; y < area.y + area.ny; ++y) {
    std::uint8_t* row = &raster.pixels[y * raster.width];
    std::fill(row, row + area.x, first_grey);
    std::fill(row + area.x + area.nx, row + raster.width, first_grey);
  }
  const Scale own = scale_for(parameters, caption.cells);
  draw_bar(raster, layout, caption, own);

  // A faint edge, since a schlieren image is as white as the paper.
  for (std::int64_t y = area.y - 1; y <= area.y + area.ny; ++y) {
    const bool is_across = y < area.y || y == area.y + area.ny;
    for (std::int64_t x = area.x - 1; x <= area.x + area.nx; x += is_across ? 1 : area.nx + 1)
      raster.pixels[y * raster.width + x] = first_grey + greys / 2;
  }
  for (int shade = 0; shade <= top_shade; ++shade) {
    const double value = own.value_at(static_cast<double>(shade) / top_shade);
    raster.palette[shade] = colour_at(parameters, caption.shown.place_of(value));
  }
  for (int shade = 0; shade < bar_shades; ++shade)
    raster.palette[first_bar_shade + shade] = colour_at(parameters, shade / (bar_shades - 1.0));
}

void draw_curve(Raster& raster, const ImageLayout& layout, const Parameters& parameters,
                const Caption& caption) {
  const Ink ink(layout, 0, layout.height);
  const double em = ink.em();
  const Frame frame(layout.area);
  const auto y_of = [&](double value) {
    return std::lerp(frame.bottom - em, frame.top + em, caption.shown.place_of(value));
  };
  write_heading(ink, frame, parameters, caption);
  for (const Tick& tick : caption.shown.ticks(8)) {
    const double y = y_of(tick.value);
    ink.rule(frame.left, y, frame.right, y, 0.15);
    ink.rule(frame.left - 0.4 * em, y, frame.left - 1, y);
    // A label with many digits reaches into the frame.
    ink.write(tick.label, std::max(frame.left - 0.7 * em, ink.width_of(tick.label)), y + 0.35 * em, 1);
  }
  // A curve that is cut off would pass for a plateau.
  if (caption.cells.greatest > caption.shown.high)
    ink.write("cut off above", frame.x_at(0.5), frame.top + 0.8 * em, 0.5);
  if (caption.cells.least < caption.shown.low)
    ink.write("cut off below", frame.x_at(0.5), frame.bottom - 0.15 * em, 0.5);
  const bool is_along_x = parameters.nx > parameters.ny;
  const auto cells = static_cast<double>(is_along_x ? parameters.nx : parameters.ny);
  const auto side = static_cast<double>(is_along_x ? layout.side_x : layout.side_y);
  const Scale length{0, cells * parameters.dx};
  mark_along_x(ink, frame, length, length.ticks(10), 2 * em);
  ink.write(is_along_x ? "x" : "y", frame.x_at(0.5), frame.bottom + 3 * em, 0.5);
  ink.outline(frame);

  cairo_new_path(ink.pen());
  std::istringstream values(raster.curve);
  for (double first = 0, value = 0; values >> value; first += side)
    cairo_line_to(ink.pen(), frame.x_at((first + std::min(first + side, cells)) / 2 / cells), y_of(value));
  cairo_set_line_width(ink.pen(), em / 8);
  cairo_stroke(ink.pen());
  ink.print_on(raster);
}

}  // namespace

void draw(Raster& raster, const Parameters& parameters, const Caption& caption) {
  const ImageLayout layout(parameters);
  (layout.is_curve ? draw_curve : draw_map)(raster, layout, parameters, caption);
  for (int grey = 0; grey < greys; ++grey)
    raster.palette[first_grey + grey].fill(static_cast<std::uint8_t>(255 - 255 * grey / (greys - 1)));
}

}  // namespace hydro
