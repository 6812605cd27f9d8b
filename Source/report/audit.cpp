#include "report/audit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <map>

#include "report/wording.hpp"

namespace hydro::report {
namespace {

using Kind = Doubt::Kind;

// A score says little if both its noise and the range of its repeats are larger shares of it than these. The
// noise alone is wide for any two repeats.
constexpr double most_noise = 0.25;
constexpr double most_range = 0.1;
constexpr std::size_t most_named_ranks = 8;

bool agree(double a, double b) { return std::abs(a - b) <= 1e-6 * std::max(std::abs(a), std::abs(b)); }

void expect(bool holds, Entry& entry, const char* otherwise) {
  if (!holds) entry.doubts.push_back({Kind::edited, fmt::format("edited: {}", otherwise)});
}

void audit_checks(const Document& result, Entry& entry) {
  const Document& checks = list(result, "checks");
  const auto has_passed = [](const Document& check) {
    const Document& error = member(check, "error");
    return member(check, "passed") == true && error.is_number() && error <= member(check, "limit");
  };
  expect(!checks.empty() && std::all_of(checks.begin(), checks.end(), has_passed), entry,
         "its checks did not all pass");
  expect(entry.reason.find(fmt::format(" {} checks", checks.size())) != std::string::npos, entry,
         "its checks are not those that it counts");
}

void audit_job(const Document& result, Entry& entry) {
  const Document& parameters = member(result, "parameters");
  expect(member(parameters, "nx") == entry.work.nx && member(parameters, "ny") == entry.work.ny &&
             agree(number(result, "cells"), entry.work.cells()),
         entry, "the grid is not that of its parameters");
  const std::vector<double> split = numbers(result, "decomposition", 1);
  if (split.size() != 2) throw Damaged("decomposition");
  expect(split[0] * split[1] == static_cast<double>(entry.ranks.size()), entry,
         "the ranks are not those of its decomposition");
  const auto is_timed = [&](const Document& rank) {
    return agree(number(rank, "compute_s", 0) + number(rank, "wait_s", -huge), entry.seconds);
  };
  expect(std::all_of(result["ranks"].begin(), result["ranks"].end(), is_timed), entry,
         "the ranks' times do not match the timing");
}

void audit_repeats(const Document& result, Entry& entry) {
  const Spread spread = spread_of(entry.rates);
  entry.is_score_edited = !agree(spread.median, entry.rate());
  expect(!entry.is_score_edited, entry, "the score is not the median of its repeats");
  if (!entry.is_score_edited) entry.score = spread;

  const Document& timing = member(result, "timing");
  const auto repeats = static_cast<double>(entry.rates.size());
  double seconds = 0;
  for (std::size_t i = 0; i < entry.rates.size(); ++i) seconds += entry.seconds_of_repeat(i);
  expect(agree(seconds, entry.seconds) && number(timing, "batches", 0) == repeats &&
             agree(number(timing, "steps", 0), repeats * static_cast<double>(entry.work.steps)) &&
             member(result["parameters"], "nstepmax") == entry.work.steps &&
             agree(number(timing, "min_mcells_per_s"), spread.lowest) &&
             agree(number(timing, "max_mcells_per_s"), spread.highest),
         entry, "the rates do not match the timing");

  const Document& bench = result["bench"];
  expect(member(bench, "faulty_rank").is_null() && number(bench, "error", 0) <= number(bench, "tolerance", 0),
         entry, "it has a score, though it records a wrong answer");
  expect(!entry.work.is_exact() || number(bench, "tolerance", 0) == 0, entry,
         "it claims exact arithmetic, but was checked within a tolerance");
  expect(entry.is_stopped() || !entry.state_hash.empty(), entry, "it has no state hash");
}

// A soak ends with the first repeat that is checked after its time is up.
void audit_soak(double soak_s, Entry& entry) {
  double longest = 0;
  bool is_in_turn = true;
  for (std::size_t i = 1; i < entry.rates.size(); ++i) {
    const double taken = entry.starts_s[i] - entry.starts_s[i - 1];
    longest = std::max(longest, taken);
    is_in_turn = is_in_turn && taken >= 0.9 * entry.seconds_of_repeat(i - 1) - 0.01;
  }
  expect(is_in_turn, entry, "its repeats overlap");
  if (entry.is_stopped() || entry.rates.size() == 1) return;
  // When that last check ended is not recorded.
  const double latest_end =
      entry.starts_s.back() + entry.seconds_of_repeat(entry.rates.size() - 1) + 2 * longest + 0.5;
  expect(latest_end >= soak_s, entry, "its repeats end before the soak does");
}

// This finds slow ranks that the result does not list, as 1.0.0 did not where they were the majority. Its
// margins are wider than those of `bench`, which knows each rank's cells.
void find_slow_ranks(const Document& result, Entry& entry) {
  std::map<std::string, std::vector<double>> by_device;
  for (const RankTime& rank : entry.ranks) by_device[rank.device].push_back(rank.compute_s);
  for (auto& [device, times] : by_device) std::sort(times.begin(), times.end());
  const std::vector<double> split = numbers(result, "decomposition", 1);
  const auto unevenness = [](std::int64_t cells, double parts) {
    const double each = static_cast<double>(cells) / parts;
    return std::ceil(each) / std::max(1.0, std::floor(each));
  };
  const double allowance = unevenness(entry.work.nx, split[0]) * unevenness(entry.work.ny, split[1]);
  for (RankTime& rank : entry.ranks) {
    const std::vector<double>& times = by_device[rank.device];
    const double limit = std::min(1.15 * times[(times.size() - 1) / 2], 1.5 * times.front());
    rank.is_slow = rank.is_slow || rank.compute_s > limit * allowance;
  }
}

void name_slow_ranks(Entry& entry) {
  std::vector<std::string> names;
  std::size_t slow = 0;
  for (std::size_t i = 0; i < entry.ranks.size(); ++i) {
    const RankTime& rank = entry.ranks[i];
    if (rank.is_slow && ++slow <= most_named_ranks)
      names.push_back(fmt::format("rank {} on {} ({})", i, rank.host, rank.device));
  }
  if (slow > names.size()) names.push_back(fmt::format("and {} more", slow - names.size()));
  if (slow > 0) entry.doubts.push_back({Kind::slow_rank, fmt::format("slow: {}", fmt::join(names, ", "))});
}

// `throttled` and `disturbed` name only the gravest of their kinds. A cause that is new to this program is
// a fault too.
void audit_findings(const Document& bench, Entry& entry) {
  const Document& telemetry = member(bench, "telemetry");
  if (telemetry.is_null()) return;
  const Document& findings = list(telemetry, "findings");
  expect(findings.empty() == (count(telemetry, "ranks_with_findings") == 0), entry,
         "its findings are not those that it counts");
  std::map<std::string, std::vector<const Document*>> by_cause;
  for (const Document& finding : findings) by_cause[text(finding, "cause")].push_back(&finding);
  for (const auto& [cause, found] : by_cause) {
    const bool is_throttling = cause.starts_with("power_") || cause.ends_with("_slowdown");
    if ((is_throttling || is_disturbance(cause)) &&
        !member(bench, is_throttling ? "throttled" : "disturbed").is_null())
      continue;
    const Document& first = *found.front();
    const Kind kind = is_throttling              ? Kind::throttled
                      : is_disturbance(cause)    ? Kind::disturbed
                      : cause == "ecc_errors"    ? Kind::ecc_errors
                      : cause.ends_with("_link") ? Kind::pcie_link
                                                 : Kind::other_fault;
    entry.doubts.push_back(
        {kind, fmt::format("rank {} on {}: {}{}", count(first, "rank"), text(first, "host"),
                           text(first, "evidence"),
                           found.size() > 1 ? fmt::format(" (and {} more)", found.size() - 1) : "")});
  }
}

void audit_conditions(const Document& bench, Entry& entry) {
  const std::optional<Drift> drift = entry.soak_s ? drift_of(entry.rates) : std::nullopt;
  if (member(member(bench, "soak"), "throttling") == true || (drift && drift->is_throttling))
    entry.doubts.push_back({Kind::throttled, "throttling: the rate fell during the soak"});
  if (!member(bench, "throttled").is_null())
    entry.doubts.push_back({Kind::throttled, "throttled: " + text(bench, "throttled")});
  if (!member(bench, "disturbed").is_null())
    entry.doubts.push_back({Kind::disturbed, "disturbed: " + text(bench, "disturbed")});
  const Spread score = entry.score.value_or(Spread{});
  const double noise = score.noise.value_or(0) / score.median;
  if (noise > most_noise && score.highest - score.lowest > most_range * score.median)
    entry.doubts.push_back({Kind::noisy, fmt::format("noisy: ±{:.0f}%", 100 * noise)});
}

}  // namespace

void audit(const Document& result, Entry& entry) {
  if (entry.kind == "verify" && entry.is_verified) audit_checks(result, entry);
  if (!entry.score) return;
  audit_job(result, entry);
  if (entry.kind == "run") {
    const double rate = entry.work.cells() * static_cast<double>(entry.work.steps) / 1e6 / entry.seconds;
    entry.is_score_edited = !agree(rate, entry.rate());
    expect(!entry.is_score_edited, entry, "the score does not match the timing");
    return;
  }
  audit_repeats(result, entry);
  if (entry.soak_s) audit_soak(*entry.soak_s, entry);
  find_slow_ranks(result, entry);
  name_slow_ranks(entry);
  audit_findings(result["bench"], entry);
  audit_conditions(result["bench"], entry);
}

}  // namespace hydro::report
