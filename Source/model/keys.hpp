#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/parameters.hpp"

namespace hydro {

// A key and its value, as a deck would give it. `std::monostate` is "no limit" or "none".
struct Setting {
  std::string_view key;
  std::variant<std::monostate, bool, std::int64_t, double, std::string> value;
  bool shapes_solution;  // a key of the grid or the physics, which a restart may not change

  // The value as a deck spells it, with every digit that it needs; empty for `std::monostate`.
  [[nodiscard]] std::string text() const;
};

// Every key that has an effect, in the order of `Parameters`.
std::vector<Setting> settings(const Parameters& parameters);

}  // namespace hydro
