#pragma once

#include <string>
#include <vector>

#include "suite/bench.hpp"

namespace hydro::suite {

// The options that ask for this shape, such as "--vector-width 8 --layout soa ...".
std::string options_of(const Variant& variant);

// Varies one choice at a time from the backend's defaults, and prints the options of the fastest variant.
// It returns every measurement, labelled with its options, and stops at the first that fails. Collective.
std::vector<Measurement> tune(const Rig& rig, const Parameters& work, int repeats, Console& console);

}  // namespace hydro::suite
