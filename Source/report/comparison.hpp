#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/entries.hpp"

namespace hydro::report {

// An entry, seen against another. Entries are numbered by their place in the comparison.
struct Judgement {
  std::optional<std::size_t> base;  // none where there is no score, or nothing to set it against
  double ratio = 1;
  std::optional<double> ratio_per_watt;
  std::optional<bool> exceeds_noise;
  bool is_large_enough = false;          // to matter
  std::vector<std::string> differences;  // in what the two works are not alike
  Software software;                     // what tells it from other entries of its kind of device
};

// Results of one kind of device and work over several rank counts, from the fewest ranks on.
struct Scaling {
  struct Point {
    std::size_t entry = 0;
    double resources = 1;  // as a multiple of the first point's: threads on the CPU backend, else devices
    double speed_up = 1;

    [[nodiscard]] double efficiency() const { return speed_up / resources; }
  };

  bool is_weak = false;  // each rank has equally many cells, and not the whole grid
  std::vector<Point> points;
};

struct Comparison {
  std::vector<Entry> entries;
  std::vector<Judgement> judgements;  // one for each entry
  std::vector<Scaling> scalings;
};

// `entries` are those of the baseline, if any, then the results, then the references. A result is set against
// the most similar entry of the first file with a score. Unless that is a baseline, an earlier result of
// equal work in any other file serves too. A reference is set only against equal work. An entry that is a
// copy of another, or has another answer to the same work, gains that doubt. `references` vouch for their
// answers, whether they are among the entries or not.
Comparison compare(std::vector<Entry> entries, const std::vector<Entry>& references);

}  // namespace hydro::report
