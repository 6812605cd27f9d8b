#pragma once

#include <string>
#include <vector>

#include "suite/bench.hpp"
#include "suite/verify.hpp"

namespace hydro::suite {

// Where a JSON result goes, and what it says of how it was asked for. docs/results.md has the format.
struct Report {
  std::string destination;  // a file, or "-"
  std::string label;
  std::vector<std::string> command;
  std::optional<Loss> loss = {};  // makes any result a failed one

  [[nodiscard]] Json json_of(const Measurement& measurement) const;

  // Call these on one rank.
  void publish(Json json) const;
  void write(const Measurement& measurement) const;
  void write(const std::vector<Measurement>& collection) const;
  void write(const Verification& verification) const;
};

}  // namespace hydro::suite
