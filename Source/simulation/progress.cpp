#include "simulation/progress.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "simulation/wall_limit.hpp"

namespace hydro {
namespace {

// Such as "01:02:03.456".
std::string clock_text(double seconds) {
  const auto ms = std::llround(seconds * 1000);
  return fmt::format("{:02}:{:02}:{:02}.{:03}", ms / 3'600'000, ms / 60'000 % 60, ms / 1000 % 60, ms % 1000);
}

}  // namespace

Progress::~Progress() {
  console_.status("");
  if (!unprinted_line_.empty()) console_.line("{}", unprinted_line_);
}

void Progress::report(const Clock& clock, const Batch& batch, bool is_last) {
  if (batch.steps == 0) return;
  // The clock already holds the next Δt, so that of these steps comes from the time that they covered.
  const double dt = (clock.time - std::exchange(last_time_, clock.time)) / static_cast<double>(batch.steps);
  unprinted_line_ =
      fmt::format("--> step={}, {:.5e}, {:.5e} {:.3f} MC/s", clock.step, clock.time, dt, batch.rate());
  const bool is_verbose = console_.verbosity() == Verbosity::verbose;
  const bool has_bar = !is_verbose && console_.is_terminal();
  if (is_last || (!is_verbose && since_report_.seconds() < (has_bar ? 0.2 : 1))) return;
  since_report_ = {};
  if (has_bar) {
    draw_bar(clock, batch);
  } else {
    console_.line("{}", take_line());
  }
}

void Progress::draw_bar(const Clock& clock, const Batch& batch) {
  constexpr std::size_t width = 20;
  const double by_steps =
      static_cast<double>(clock.step - start_.step) / static_cast<double>(parameters_.nstepmax - start_.step);
  const double by_time = (clock.time - start_.time) / (parameters_.tend - start_.time);
  const double done = std::min(std::max(by_steps, by_time), 1.0);
  console_.status(fmt::format("[{:<{}}] {:3.0f}%  step {}  {:.1f} MC/s  {}",
                              std::string(static_cast<std::size_t>(done * width), '#'), width, 100 * done,
                              clock.step, batch.rate(),
                              time_left_in_words(since_start_.seconds() * (1 - done) / done)));
}

std::string time_left_in_words(double seconds) {
  const auto left = std::llround(std::clamp(seconds, 0.0, 1e9));
  return fmt::format("{}:{:02}:{:02} left", left / 3600, left / 60 % 60, left % 60);
}

void print_write(const std::filesystem::path& path, const Clock& clock, double seconds, Console& console) {
  if (console.verbosity() != Verbosity::verbose) return;
  console.item("wrote", fmt::format("{} at step {} in {:.4f} s", path.string(), clock.step, seconds));
}

void print_speed(const RunRecord& record, Console& console) {
  const Timing& timing = record.timing;
  if (!timing.is_valid()) {
    console.result("No step was taken, so there is no speed.");
    return;
  }
  const RankInfo& first = record.ranks.front();
  const double total = wall_seconds();
  console.line("Hydro: OpenMP {} max threads", first.threads);
  console.line("Hydro ends in {}s ({:.3f})", clock_text(total), total);
  console.line("End of computations in {:.3f} s ({}) on {} using {} threads and {} MPI tasks", timing.seconds,
               clock_text(timing.seconds), first.backend, first.threads, record.ranks.size());
  console.result("Average MC/s: {:.3f} min {:.3f}, max {:.3f}, sig {:.3f}", timing.rate(), timing.lowest_rate,
                 timing.highest_rate, timing.rate_deviation());
}

}  // namespace hydro
