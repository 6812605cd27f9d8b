#include "report/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "report/baseline.hpp"
#include "report/screen_tables.hpp"
#include "report/wording.hpp"

namespace hydro::report {
namespace {

// What speaks against a result by itself. Noise within the tolerance is no fault, however wide that is.
std::vector<std::string> faults_of(const Entry& entry, const Gate& gate) {
  if (entry.has_failed()) return {"failed: " + entry.reason};
  std::vector<std::string> faults;
  if (entry.is_stopped()) {
    faults.push_back("not the whole work: " + entry.reason);
  } else if (entry.kind == "run" ? gate.is_strict : !entry.is_verified) {
    faults.emplace_back("not verified");
  }
  const double noise = entry.score.value_or(Spread{}).noise.value_or(0);
  for (const Doubt& doubt : entry.doubts) {
    if (doubt.kind != Doubt::Kind::noisy || noise > gate.tolerance.value_or(0) * entry.rate())
      faults.push_back(doubt.text);
  }
  return faults;
}

// Its reason is the headline, and its devices are the findings.
Verdict verdict_of_screen(const Entry& entry, const Gate& gate) {
  using Level = Verdict::Level;
  Verdict verdict{Level::good, "", screen_findings(*entry.screen), {""}};
  for (auto doubt = entry.doubts.rbegin(); doubt != entry.doubts.rend(); ++doubt)
    verdict.findings.insert(verdict.findings.begin(), doubt->text);
  if (!entry.is_sound()) {
    verdict.level = entry.has_failed() || gate.is_asked() ? Level::bad : Level::doubtful;
    if (verdict.findings.empty()) verdict.findings.emplace_back("not verified");
  }
  const char* word = verdict.level == Level::good  ? "Passed"
                     : verdict.level == Level::bad ? "FAILED"
                                                   : "IN DOUBT";
  const bool only_has_doubts = entry.status == "ok" && !entry.is_sound();
  verdict.headline = fmt::format("{}: {}{} ({}).", word, entry.reason,
                                 only_has_doubts ? ", but the result is in doubt" : "", work_text(entry));
  return verdict;
}

struct Tally {
  std::size_t results = 0;
  std::size_t failed = 0;
  std::size_t faulted = 0;
  std::size_t unverified = 0;
  std::size_t not_shown = 0;  // of the baseline's
  std::set<std::string> devices;
};

void sum_up(const Tally& tally, const Gate& gate, Verdict& verdict) {
  using Level = Verdict::Level;
  const std::string all = counted(tally.results, "result");
  const std::string shown = fmt::format("{} on {}", all, counted(tally.devices.size(), "device"));
  const std::string against =
      gate.tolerance ? fmt::format(" against the baseline, with a tolerance of {:g}%", 100 * *gate.tolerance)
                     : "";
  const auto conclude = [&](Level level, std::string headline) {
    verdict.level = level;
    verdict.headline = std::move(headline);
  };
  if (gate.is_asked() && verdict.findings.empty()) {
    conclude(Level::good,
             fmt::format("Passed{}: {}{}.", against, shown,
                         tally.unverified > 0 ? fmt::format(", {} not verified", tally.unverified) : ""));
  } else if (gate.is_asked()) {
    std::vector<std::string> parts;
    if (tally.faulted > 0) parts.push_back(fmt::format("{} of {} fell short", tally.faulted, all));
    if (tally.not_shown > 0)
      parts.push_back(fmt::format("nothing answers {} of the baseline", counted(tally.not_shown, "result")));
    conclude(Level::bad, fmt::format("FAILED{}: {}.", against, fmt::join(parts, ", and ")));
  } else if (tally.failed > 0) {
    conclude(Level::bad, fmt::format("FAILED: {} of {}.", tally.failed, all));
  } else if (tally.faulted > 0) {
    conclude(Level::doubtful, fmt::format("IN DOUBT: {} of {}.", tally.faulted, all));
  } else if (tally.unverified > 0) {
    conclude(Level::doubtful,
             fmt::format("Not verified: {} of {}. Only bench checks its cells.", tally.unverified, all));
  } else {
    conclude(Level::good, tally.results > 0 ? fmt::format("All verified: {}.", shown)
                                            : "The reference results that come with Hydro.");
  }
}

}  // namespace

std::vector<std::string> Verdict::first_findings(std::size_t most) const {
  if (findings.size() <= most) return findings;
  std::vector<std::string> first(findings.begin(), findings.begin() + static_cast<std::ptrdiff_t>(most));
  first.push_back(fmt::format("and {} more", findings.size() - most));
  return first;
}

Verdict verdict_of(const Comparison& comparison, const Gate& gate) {
  const std::vector<Entry>& entries = comparison.entries;
  if (entries.size() == 1 && entries[0].screen) return verdict_of_screen(entries[0], gate);
  std::vector<std::vector<std::string>> found = gate.tolerance
                                                    ? shortfalls(comparison, *gate.tolerance)
                                                    : std::vector<std::vector<std::string>>(entries.size());
  Verdict verdict;
  verdict.marks.resize(entries.size());
  Tally tally;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (entry.role == Role::result) {
      const std::vector<std::string> faults = faults_of(entry, gate);
      found[i].insert(found[i].begin(), faults.begin(), faults.end());
      ++tally.results;
      tally.failed += entry.has_failed() ? 1 : 0;
      tally.faulted += found[i].empty() ? 0 : 1;
      tally.unverified += entry.is_verified ? 0 : 1;
      tally.devices.insert(entry.device_ids.begin(), entry.device_ids.end());
      if (gate.is_asked()) verdict.marks[i] = found[i].empty() ? "pass" : "FAIL";
    } else if (!found[i].empty()) {
      ++tally.not_shown;
      verdict.marks[i] = "NOT SHOWN";
    }
    if (!found[i].empty())
      verdict.findings.push_back(fmt::format("#{} {}: {}", i + 1, entry.name, fmt::join(found[i], "; ")));
    for (const std::string& finding :
         entry.screen ? screen_findings(*entry.screen) : std::vector<std::string>())
      verdict.findings.push_back(fmt::format("#{} {}", i + 1, finding));
  }
  sum_up(tally, gate, verdict);
  return verdict;
}

}  // namespace hydro::report
