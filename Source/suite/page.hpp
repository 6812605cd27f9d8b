#pragma once

#include <string>
#include <vector>

#include "suite/comparison.hpp"

namespace hydro::suite {

// One HTML file that needs no other, and holds no script. `remarks` are lines for its top.
std::string html_page(const Comparison& comparison, const std::vector<std::string>& remarks);

}  // namespace hydro::suite
