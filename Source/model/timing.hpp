#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace hydro {

// Some steps that were timed together.
struct Batch {
  std::int64_t steps = 0;
  double cell_updates = 0;
  double seconds = 0;    // on the slowest rank
  double compute_s = 0;  // on this rank, without its waits for the others

  // In MC/s: millions of cell updates a second.
  [[nodiscard]] double rate() const { return cell_updates / seconds / 1e6; }
};

// The sum of a run's batches, and the spread of their rates.
struct Timing : Batch {
  std::int64_t batches = 0;
  double lowest_rate = std::numeric_limits<double>::infinity();
  double highest_rate = 0;
  double mean_rate = 0;
  double squared_deviations = 0;

  void add(const Batch& batch) {
    if (!(batch.steps > 0 && batch.seconds > 0)) return;
    steps += batch.steps;
    cell_updates += batch.cell_updates;
    seconds += batch.seconds;
    compute_s += batch.compute_s;
    lowest_rate = std::min(lowest_rate, batch.rate());
    highest_rate = std::max(highest_rate, batch.rate());
    const double deviation = batch.rate() - mean_rate;
    mean_rate += deviation / static_cast<double>(++batches);
    squared_deviations += deviation * (batch.rate() - mean_rate);
  }

  [[nodiscard]] bool is_valid() const { return batches > 0; }
  [[nodiscard]] double rate_deviation() const {
    return std::sqrt(squared_deviations / static_cast<double>(batches));
  }
};

}  // namespace hydro
