#include "suite/bench.hpp"

#include <algorithm>
#include <utility>

#include "model/problems.hpp"
#include "model/stopwatch.hpp"
#include "model/text.hpp"
#include "simulation/job_profile.hpp"
#include "simulation/progress.hpp"
#include "suite/health.hpp"

namespace hydro::suite {
namespace {

constexpr std::size_t most_slow_warnings = 10;
constexpr double warm_up_seconds = 1;

void print_check(const Parameters& work, const Mode& variant, Console& console) {
  const Parameters folded = folding_of(work).folded;
  const std::string grid = fmt::format("{} x {} cells", folded.nx, folded.ny);
  console.item("check",
               variant.is_exact()
                   ? fmt::format("every cell of every repeat, bit for bit, against the CPU on {}", grid)
                   : fmt::format("every cell of every repeat, bit for bit, against this device on {}, "
                                 "and those within {:.0e} of the CPU's exact answer",
                                 grid, tolerance_of(variant)));
}

void print_roofline(const Roofline& roofline, Console& console) {
  const auto print = [&](const char* label, const char* unit, double reached, double peak) {
    console.item(label, fmt::format("{:.1f} of a measured {:.1f} {}", reached / 1e9, peak / 1e9, unit));
  };
  print("memory", "GB/s", roofline.reached.bytes_per_s, roofline.peaks.bytes_per_s);
  print("arithmetic", "GFLOP/s in double precision", roofline.reached.flops_per_s,
        roofline.peaks.flops_per_s);
  if (!roofline.share) return;
  console.item("roofline", fmt::format("{:.0f}% of the lower ceiling, which is {}", 100 * *roofline.share,
                                       roofline.is_bound_by_memory ? "memory" : "arithmetic"));
}

void print_drift(const std::vector<double>& rates, Console& console) {
  const std::optional<Drift> drift = drift_of(rates);
  console.item("drift", drift ? fmt::format("{:+.1f}% from the first fifth of the repeats to the last",
                                            100 * drift->change)
                              : "not available: it takes 10 repeats");
  if (drift && drift->is_throttling) {
    console.warning(fmt::format("the rate fell by {:.1f}% during the soak, which suggests throttling",
                                -100 * drift->change));
  }
}

void print_balance(const Balance& balance, const std::vector<RankInfo>& ranks, Console& console) {
  if (ranks.size() == 1) return;
  std::vector<SlowRank> slow = balance.slow_ranks;
  const std::size_t unjudged = ranks.size() - static_cast<std::size_t>(balance.judged_ranks);
  if (balance.judged_ranks > 0) {
    console.item("balance", fmt::format("{} of {} ranks over 10% slower than the best of their kind",
                                        slow.size(), ranks.size()));
  }
  if (unjudged > 0) {
    console.item("balance",
                 fmt::format("{} of {} ranks not judged, with too little work or no other of their kind",
                             unjudged, ranks.size()));
  }
  std::stable_sort(slow.begin(), slow.end(),
                   [](const SlowRank& a, const SlowRank& b) { return a.slowdown > b.slowdown; });
  slow.resize(std::min(slow.size(), most_slow_warnings));
  for (const SlowRank& one : slow) {
    console.warning(fmt::format("{} is {:.0f}% slower than the best rank of its kind",
                                rank_in_words(ranks, one.rank), 100 * one.slowdown));
  }
}

// Ranks with equal texts should be equally fast.
std::string kind_of(const Platform& platform, const Parameters& work, const Box& block) {
  const RankInfo& rank = platform.ranks.at(static_cast<std::size_t>(platform.world->rank()));
  // A cell that a blast has reached costs more than one at rest. It moves less than a cell a step.
  const auto reached = [&](std::int64_t first, std::int64_t count, std::int64_t all) {
    return std::max<std::int64_t>(
        0, std::min(first + count, all / 2 + work.nstepmax) - std::max(first, all / 2 - work.nstepmax));
  };
  const std::int64_t busy = reached(block.x, block.nx, work.nx) * reached(block.y, block.ny, work.ny);
  return fmt::format("{} {} {} {}", rank.backend, rank.device,
                     platform.device.type == DeviceType::cpu ? rank.threads : 0,
                     work.problem.empty() ? 20 * busy / block.cells() : 0);
}

}  // namespace

Trial::Trial(Testbed testbed, const Parameters& work, bool is_profiled)
    : testbed_(std::move(testbed)),
      work_(work),
      profile_(is_profiled ? std::optional(Profile{}) : std::nullopt),
      pacer_(*testbed_.watch),
      monitor_(testbed_.platform.device, telemetry::processes_on_node(testbed_.world())) {
  testbed_.watch->heed_signals();
  // The solver comes first, so that a grid which does not fit is refused at once.
  testbed_.platform.split = solver().decomposition().split();
  result_.record = solver().record({});
  // Left to itself, the backend might choose another kernel for the small cases.
  testbed_.platform.variant = request_for(result_.record.variant);
  const Stopwatch checking;
  for (const Parameters& parameters : decomposition_cases(testbed_.platform.split)) {
    result_.fault = Reference(testbed_, parameters).run_and_check();
    if (!result_.fault) continue;
    result_.fault->text = fmt::format("the untimed case of {} x {} cells failed: {}", parameters.nx,
                                      parameters.ny, result_.fault->text);
    return;
  }
  result_.error = reference_.emplace(testbed_, work).error();
  result_.check_s = checking.seconds();
}

Solver& Trial::solver() {
  return solver_ ? *solver_ : solver_.emplace(testbed_.platform, work_, profile_.has_value());
}

void Trial::warm_up(double seconds) {
  if (result_.fault) return;
  testbed_.watch->heed_signals();
  solver().start();
  // Each batch doubles the time spent.
  for (double spent = 0; 2 * spent < seconds && !solver().is_finished();) {
    spent += pacer_.advance(solver(), std::max<std::int64_t>(2, solver().clock().step), "warming up").seconds;
  }
}

void Trial::repeat(double start_s) {
  if (result_.fault || !reference_) return;
  testbed_.watch->heed_signals();
  if (!cores_at_start_) cores_at_start_ = telemetry::read_core_accounts();
  solver().start();
  monitor_.start();
  const Batch batch = [&] {
    const NamedRange range(solver().profiler(), "repeat");
    return pacer_.advance(solver(), work_.nstepmax, fmt::format("repeat {}", result_.rates.size() + 1));
  }();
  monitor_.stop();
  timing_.add(batch);
  if (profile_) profile_->add(solver().profiler()->profile);
  result_.record = solver().record(timing_);

  const Stopwatch checking;
  keep(reference_->check_on_device(solver()), result_.rates.size() + 1);
  if (result_.fault) return;
  result_.check_s += checking.seconds();
  result_.rates.push_back(batch.rate());
  result_.starts_s.push_back(start_s);
  step_s_.push_back(batch.compute_s / static_cast<double>(batch.steps));
}

void Trial::read_last_repeat() {
  if (result_.fault || !reference_) return;
  const Stopwatch reading;
  keep(reference_->check(solver()), result_.rates.size());
  if (result_.fault) return;
  // Every repeat that passes has the same bits, so one hash serves them all.
  result_.record.totals = totals_of(solver().state());
  result_.read_s = reading.seconds();
  result_.check_s += result_.read_s;
}

void Trial::keep(const std::optional<Fault>& fault, std::size_t repeat) {
  result_.fault = fault;
  if (result_.fault) result_.fault->text = fmt::format("repeat {} failed: {}", repeat, result_.fault->text);
}

Measurement Trial::finish(const std::optional<Interruption>& interruption) {
  Measurement result = result_;
  RunRecord& record = result.record;
  World& world = testbed_.world();
  const telemetry::Readings readings = monitor_.readings();
  if (cores_at_start_) {
    telemetry::Judgement judgement = telemetry::judge(readings);
    judgement.append(telemetry::judge_cores(*cores_at_start_, telemetry::read_core_accounts()));
    despite_loss([&] { result.telemetry = telemetry::summarize(world, readings, judgement); });
  }
  if (result.fault) {
    record.status = RunStatus::failed;
    record.reason = result.fault->text;
    result.rates.clear();
    result.starts_s.clear();
    return result;
  }
  record.reason = "every cell of every repeat was right";
  if (interruption) {
    record.status = RunStatus::stopped;
    record.reason = fmt::format(
        "{} after {}",
        interruption->status == RunStatus::stopped ? interruption->error.what() : "stopped by an error",
        counted(result.rates.size(), "repeat"));
  }
  if (!result.is_verified()) return result;
  despite_loss([&] {
    result.energy = telemetry::total_energy(world, readings);
    const Box block = Decomposition(work_, world.size(), record.split).block(world.rank()).box;
    result.balance = balance_of(gather_paces(world, kind_of(testbed_.platform, work_, block),
                                             static_cast<double>(block.cells()), step_s_),
                                record.timing.steps);
    if (profile_) record.profile = gather_profiles(world, *profile_);
  });
  return result;
}

Measurement bench(const Testbed& testbed, const Parameters& work, int repeats, double soak_s,
                  bool is_profiled, Console& console) {
  console.item("problem", describe_problem(work));
  console.item("work", fmt::format("{} x {} cells for {} steps", work.nx, work.ny, work.nstepmax));
  check_self_exchange(testbed.platform, work);
  Trial trial(testbed, work, is_profiled);
  const Measurement& so_far = trial.so_far();
  console.item("variant", describe_variant(so_far.record.variant));
  print_check(work, testbed.platform.variant, console);

  const std::optional<Interruption> interruption = attempt(testbed.world(), [&] {
    trial.warm_up(warm_up_seconds);
    Task task(*testbed.watch, soak_s > 0 ? "the soak" : "the repeats");
    const Stopwatch stopwatch;
    double now = 0;
    double printed = 0;
    for (double done = 0; !so_far.fault && done < 1;) {
      task.reach(done);
      trial.repeat(now);
      now = testbed.world().max_of(stopwatch.seconds());
      done = soak_s > 0 ? now / soak_s : static_cast<double>(so_far.rates.size()) / repeats;
      const bool is_due = soak_s == 0 || now >= printed + 1 || console.verbosity() == Verbosity::verbose;
      if (so_far.fault || !is_due) continue;
      printed = now;
      console.line("repeat {:<3} {:.2f} MC/s at {:.1f} s{}", so_far.rates.size(), so_far.rates.back(), now,
                   now > 1 && done < 1 ? ", " + time_left_in_words(now / done - now) : "");
    }
    trial.read_last_repeat();
  });
  if (interruption && interruption->status == RunStatus::failed) throw SharedError(interruption->error);
  Measurement result = trial.finish(interruption);
  result.soak_s = soak_s;
  return result;
}

Measurement unmeasured(const Interruption& interruption, const Platform& platform, const Parameters& work) {
  Measurement result;
  result.record = record_of(interruption, platform, work);
  return result;
}

std::string score_in_words(const Measurement& measurement) {
  if (measurement.is_verified()) return spread_in_words(spread_of(measurement.rates));
  return measurement.has_failed() ? "failed" : "stopped";
}

std::string spread_in_words(const Spread& spread) {
  return fmt::format("{:.2f}{}", spread.median, spread.noise ? fmt::format(" ± {:.2f}", *spread.noise) : "");
}

void print_measurement(const Measurement& measurement, Console& console) {
  const RunRecord& record = measurement.record;
  if (measurement.telemetry) print_health(*measurement.telemetry, record.ranks, console);
  if (!measurement.is_verified()) return;
  const Spread spread = spread_of(measurement.rates);
  console.item(
      "checked",
      fmt::format(
          "all cells right{}; that took {:.2f} s ({:.2f} s to read the last repeat), and the steps {:.2f} s",
          record.variant.is_exact() ? "" : fmt::format(", error {:.1e}", measurement.error),
          measurement.check_s, measurement.read_s, record.timing.seconds));
  if (measurement.peaks)
    print_roofline(roofline_of(*measurement.peaks, record.variant, spread.median), console);
  const telemetry::Energy& energy = measurement.energy;
  console.item("energy", energy.joules ? fmt::format("{:.3g} J for each million cell updates, {:.0f} W ({})",
                                                     *energy.joules / record.timing.cell_updates * 1e6,
                                                     *energy.joules / record.timing.seconds, energy.source)
                                       : fmt::format("not available: {}", energy.source));
  if (measurement.soak_s > 0) print_drift(measurement.rates, console);
  print_balance(measurement.balance, record.ranks, console);
  print_profile(record, console);
  console.result("Verified MC/s: {} (median of {}, min {:.2f}, max {:.2f}) on {} x {} cells{}",
                 spread_in_words(spread), measurement.rates.size(), spread.lowest, spread.highest,
                 record.parameters.nx, record.parameters.ny,
                 record.status == RunStatus::stopped ? ", but " + record.reason : "");
}

}  // namespace hydro::suite
