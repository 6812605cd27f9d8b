#pragma once

#include <array>
#include <cstdint>

namespace hydro {

constexpr int colour_count = 256;

using Colour = std::array<std::uint8_t, 3>;  // sRGB
using ColourMap = std::array<Colour, colour_count>;

// From night blue through magenta and orange to pale yellow. Lightness rises evenly, and so does the
// perceived distance along the map, so that it shows no edges that the data lack.
ColourMap colour_map();

}  // namespace hydro
