#include "screen/load.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "model/problems.hpp"
#include "model/storage.hpp"
#include "simulation/signals.hpp"
#include "suite/known_answers.hpp"
#include "suite/workload.hpp"
#include "system/memory.hpp"

namespace hydro::screen {
namespace {

constexpr std::int64_t repeat_steps = 20;

// A pair to warm up, and three to time.
constexpr std::int64_t least_steps = 8;
constexpr double least_step_seconds = 0.1;
constexpr int most_errors_in_a_row = 3;
constexpr double cell_bytes = 2 * field_count * sizeof(double);

// A value lives from its writing to its check. On average that is half of the step that writes it, the other
// array's check, the step that reads it, and half of its own check: three quarters of two steps and two
// checks.
constexpr double live_share = 0.75;

// The squarest grid of whole tiles within `bytes`, but at least one tile.
Parameters grid_within(double bytes) {
  const auto of_tiles = [](double along_x, double along_y) {
    return suite::workload("waves", static_cast<std::int64_t>(along_x) * waves_period,
                           static_cast<std::int64_t>(along_y) * waves_period, repeat_steps);
  };
  const double tiles = std::max(1.0, bytes / (cell_bytes * waves_period * waves_period));
  const double along_x = std::floor(std::sqrt(tiles));
  double along_y = std::floor(tiles / along_x);
  while (along_y > 1 && block_bytes(whole_grid(of_tiles(along_x, along_y)), {}) > bytes) --along_y;
  return of_tiles(along_x, along_y);
}

double bytes_of(const Parameters& work) { return cell_bytes * static_cast<double>(work.nx * work.ny); }

bool is_want_of_memory(const Error& error) {
  return error.status() == ExitStatus::unavailable && std::strstr(error.what(), "memory") != nullptr;
}

// A device takes the buffers for filling and for reading back at their first use, when the grid may have left
// no room. There are two for reading.
void claim_buffers(Solver& solver) {
  solver.start();
  const State state = solver.state();
  std::vector<double> band(band_values(state.box));
  for (int turn = 0; turn < 2; ++turn) state.backend.read_rows(0, fields_in(band));
}

double rounded(double value) { return std::stod(fmt::format("{:.5g}", value)); }

}  // namespace

void Load::Tally::add(const std::string& text) {
  if (times++ == 0) first = text;
}

Load::Load(const Device& device, Device cpu, Console& console)
    : cpu_(std::move(cpu)),
      console_(console),
      watch_(alone_, console),
      work_(grid_within(0)),
      key_(suite::random_key()) {
  platform_.world = &alone_;
  platform_.device = device;
}

// After an error the device is opened anew, since nothing is known of its state.
bool Load::attempt(const std::function<void()>& work) {
  if (errors_in_a_row_ == most_errors_in_a_row || !obstacle_.empty() || has_faulty_cpu_) return false;
  const Allowance allowance({Activity::other});
  const std::optional<suite::Interruption> interruption = suite::attempt(alone_, work);
  if (!interruption) {
    errors_in_a_row_ = 0;
    return true;
  }
  const Error& error = interruption->error;
  if (error.status() == ExitStatus::unavailable && !since_start_) {
    obstacle_ = error.what();
  } else {
    errors_.add(fmt::format("{} {}", moment(solver_ ? solver_->clock().step : 0), error.what()));
    ++errors_in_a_row_;
  }
  last_step_.reset();
  solver_.reset();
  return false;
}

void Load::measure_memory() {
  const Device& device = platform_.device;
  if (device.uses_host_memory) return;
  attempt([&] {
    if (device.free_bytes) free_share_ = device.free_bytes() / device.memory_bytes;
    try {
      host_link_ = Solver(platform_, work_).state().backend.measure_host_link();
    } catch (const Error& error) {
      if (!is_want_of_memory(error)) throw;
    }
  });
}

void Load::prepare(double bytes) {
  work_ = grid_within(bytes * free_share_);
  wanted_bytes_ = bytes_of(grid_within(bytes));
  console_.item("filling", fmt::format("{} of {}", bytes_in_words(bytes_of(work_)), platform_.device.name));
  attempt([&] {
    work_out_answers();
    if (!has_faulty_cpu_) allocate();
  });
}

void Load::work_out_answers() {
  Platform on_cpu = platform_;
  on_cpu.device = cpu_;
  const Parameters tile = suite::folding_of(work_).folded;
  Solver solver(on_cpu, tile);
  solver.start();
  std::vector answers = {suite::snapshot_of(solver.state())};
  for (std::int64_t step = 1; step <= repeat_steps; ++step) {
    solver.advance(1);
    answers.push_back(suite::snapshot_of(solver.state()));
  }
  answers_ = std::move(answers);
  const std::vector<suite::KnownAnswer> known = suite::known_answers();
  const std::uint64_t hash = suite::hash_of(answers_.back());
  has_faulty_cpu_ = std::none_of(known.begin(), known.end(), [&](const suite::KnownAnswer& answer) {
    return answer.parameters.nstepmax == repeat_steps && answer.hash == hash;
  });
}

void Load::allocate() {
  // Not every runtime tells what is free, and none what it needs for itself.
  for (double bytes = bytes_of(work_); !solver_;) {
    try {
      solver_.emplace(platform_, work_);
      claim_buffers(*solver_);
    } catch (const Error& error) {
      solver_.reset();
      if (!is_want_of_memory(error) || work_.nx * work_.ny == waves_period * waves_period) throw;
      work_ = grid_within(bytes *= 0.9);
    }
  }
  allowance_ = {};
  const suite::Folding folding = suite::folding_of(work_);
  fingerprints_.clear();
  for (const suite::Snapshot& answer : answers_)
    fingerprints_.push_back(suite::fingerprint_of(key_, solver_->state().box, folding, answer));
}

void Load::run(double seconds) {
  if (answers_.empty() || !obstacle_.empty() || has_faulty_cpu_) return;
  since_start_.emplace();
  suite::Task task(watch_, "screening");
  while (!is_over(seconds) && errors_in_a_row_ < most_errors_in_a_row) {
    attempt([&] {
      if (!solver_) allocate();
      repeat(seconds, task);
    });
  }
  seconds_ = since_start_->seconds();
  is_stopped_ = stop_signal() != 0 && !is_done(seconds);
}

bool Load::is_done(double seconds) const {
  const bool has_failed = wrong_steps_.times + wrong_answers_.times + errors_.times > 0;
  return since_start_->seconds() >= seconds && steps_taken_ >= least_steps &&
         (has_failed || step_s_ >= least_step_seconds);
}

bool Load::is_over(double seconds) const { return stop_signal() != 0 || is_done(seconds); }

// Each array is checked after the step that reads it, just before it is written again. So no wrong bit can
// reach the flow unseen, not even one that rounding would wash out.
void Load::repeat(double seconds, suite::Task& task) {
  // An OpenCL compiler may have put in handlers of its own.
  catch_stop_signals();
  last_step_.reset();
  {
    const Allowance allowance(allowance_.terms());
    solver_->start();
  }
  std::vector<RateLog::Period> pairs;
  std::int64_t step = 0;
  bool has_right_clock = true;
  while (has_right_clock && step < repeat_steps && (step == 0 || step % 2 == 1 || !is_over(seconds))) {
    const double now = since_start_->seconds();
    task.reach(std::min({1.0, now / seconds, static_cast<double>(steps_taken_) / least_steps}));
    const Allowance allowance(allowance_.terms());
    const Batch batch = solver_->advance(1);
    allowance_.add(batch);
    step_s_ += batch.seconds;
    if (step % 2 == 0) pairs.push_back({now});
    pairs.back().extend({now, batch.cell_updates, batch.seconds});
    ++steps_taken_;
    if (!check(step++)) return;
    has_right_clock = !suite::has_wrong_clock(solver_->clock(), answers_[step]);
  }
  if (solver_->clock().step == step && !check(step)) return;
  if (!has_right_clock)
    return wrong_answers_.add(moment(step) + " the cells were right, but the time step was not");
  // The first pair warms the device up.
  std::for_each(pairs.begin() + (right_steps_ == 0 ? 1 : 0), pairs.end(),
                [&](const RateLog::Period& pair) { rates_.add(pair); });
  right_steps_ += step;
  last_step_ = step;
}

// Whether the array that `step` wrote is right.
bool Load::check(std::int64_t step) {
  const Stopwatch stopwatch;
  const Allowance allowance(allowance_.terms());
  Backend& backend = solver_->state().backend;
  backend.set_clock(answers_[step].clock);
  const std::optional<std::uint64_t> shown = backend.fingerprint(key_);
  if (shown != fingerprints_[step] && !check_on_host(step)) return false;
  if (shown && shown != fingerprints_[step]) {
    wrong_answers_.add(moment(step) + " it gave a wrong fingerprint of cells that read back right");
    return false;
  }
  check_s_ += stopwatch.seconds();
  return true;
}

bool Load::check_on_host(std::int64_t step) {
  const Allowance allowance({Activity::other});
  const suite::Mismatch mismatch =
      suite::mismatch_of(solver_->state(), suite::folding_of(work_), answers_[step], silent_watch_);
  if (mismatch.cells == 0) return true;
  wrong_cells_ += mismatch.cells;
  wrong_steps_.add(fmt::format("{} {}", moment(step), mismatch.example));
  return false;
}

void Load::check_last_step() {
  // After a signal a launcher gives no time for it.
  if (last_step_ && stop_signal() == 0) attempt([&] { check_on_host(*last_step_); });
  const Allowance allowance({Activity::other});
  solver_.reset();
}

std::string Load::moment(std::int64_t step) const {
  return since_start_
             ? fmt::format("at {:.1f} s, after step {} of {},", since_start_->seconds(), step, repeat_steps)
             : "before the first step,";
}

void Load::describe_faults(Json& entry) const {
  constexpr const char* replace = "Take it out of service, and have it tested or replaced";
  entry["wrong_cells"] = wrong_cells_;
  entry["device_errors"] = errors_.times;
  if (wrong_cells_ > 0) {
    add_finding(entry, "wrong_cells", static_cast<double>(wrong_cells_),
                fmt::format("{} in {} of {} steps. First {}", counted(wrong_cells_, "wrong cell"),
                            wrong_steps_.times, steps_taken_, wrong_steps_.first),
                replace);
  }
  if (wrong_answers_.times > 0) {
    add_finding(entry, "wrong_answer", static_cast<double>(wrong_answers_.times),
                fmt::format("{} in {} steps. First {}", counted(wrong_answers_.times, "wrong answer"),
                            steps_taken_, wrong_answers_.first),
                replace);
  }
  if (errors_.times > 0) {
    add_finding(
        entry, "device_error", static_cast<double>(errors_.times),
        fmt::format("{}{}. First {}", counted(errors_.times, "failed call"),
                    errors_in_a_row_ == most_errors_in_a_row ? ", and it did not recover" : "",
                    errors_.first),
        "Look for the driver's messages in the host's dmesg, then reset the device and screen it again");
  }
  if (has_faulty_cpu_) {
    add_finding(entry, "faulty_cpu", 1, "its host's CPU misses the known answer, and so can prove nothing",
                "If other hosts pass with this build, have the CPU and its memory tested");
  }
  if (!obstacle_.empty()) add_finding(entry, "unusable", 1, obstacle_, "Mend that, and screen it again");
  if (is_stopped_) {
    add_finding(entry, "stopped", 1,
                fmt::format("stopped by {} after {:.1f} s", signal_name(stop_signal()), seconds_),
                "Screen it again for the whole time");
  }
  if (bytes_of(work_) < wanted_bytes_ / 2 && obstacle_.empty()) {
    add_finding(entry, "little_memory", 1 - bytes_of(work_) / wanted_bytes_,
                fmt::format("it gave only {} of the {} that were asked for", bytes_in_words(bytes_of(work_)),
                            bytes_in_words(wanted_bytes_)),
                "End whatever else holds its memory, and screen it again");
  }
}

void Load::describe(Json& entry) const {
  describe_faults(entry);
  if (host_link_) {
    entry["host_link"] = {{"to_device_bytes_per_s", rounded(host_link_->to_device_bytes_per_s)},
                          {"from_device_bytes_per_s", rounded(host_link_->from_device_bytes_per_s)}};
  } else if (!platform_.device.uses_host_memory) {
    add_unread(entry, "host_link", "it could not be measured");
  }
  if (steps_taken_ == 0) return;
  entry["cells"] = work_.nx * work_.ny;
  entry["steps"] = right_steps_;
  entry["seconds"] = rounded(seconds_);
  entry["coverage"] = {{"bytes", bytes_of(work_)},
                       {"memory_share", rounded(bytes_of(work_) / platform_.device.memory_bytes)},
                       {"time_share", rounded(live_share * (step_s_ + check_s_) / seconds_)},
                       {"step_share", rounded(step_s_ / seconds_)}};
  if (rates_.periods().empty()) return;
  entry["mcells_per_s"] = rounded(rates_.quantile(0.5));
  entry["quick_mcells_per_s"] = rounded(rates_.quantile(0.75));
  for (const RateLog::Period& period : rates_.periods()) {
    entry["series"]["time_s"].push_back(rounded(period.start_s));
    entry["series"]["mcells_per_s"].push_back(rounded(period.mcells_per_s()));
  }
}

}  // namespace hydro::screen
