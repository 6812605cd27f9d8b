#include "report/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "report/wording.hpp"

namespace hydro::report {
namespace {

using Lines = std::vector<std::string>;
using Entries = std::vector<const Entry*>;

// Of a ranking, the first and those this near to the user's device are shown.
constexpr std::ptrdiff_t neighbours = 2;
constexpr std::size_t most_unranked = 3;

double rate_of_one(const Entry& entry) { return entry.rate() / entry.devices(); }

// The best of each kind of device and version of the benchmark, from the fastest on.
Entries of_the_same_work(const Entry& own, const std::vector<Entry>& references) {
  Entries found;
  for (const Entry& reference : references) {
    Work work = reference.work;
    work.version = own.work.version;
    if (work == own.work) found.push_back(&reference);
  }
  std::stable_sort(found.begin(), found.end(),
                   [](auto a, auto b) { return rate_of_one(*a) > rate_of_one(*b); });
  std::set<std::pair<std::string, int>> seen;
  Entries best;
  for (const Entry* entry : found) {
    if (seen.emplace(device_text(*entry), entry->work.version).second) best.push_back(entry);
  }
  return best;
}

std::string row(const std::string& place, const Entry& entry, const std::string& remark) {
  const std::string threads =
      entry.backend == "cpu" ? ", " + counted(entry.threads / entry.device_ids.size(), "thread") : "";
  return fmt::format("{:>4} {:>9}  {}{} {}", place, rate_text(rate_of_one(entry)), device_text(entry),
                     threads, remark);
}

std::string own_remark(const Entry& own) {
  return fmt::format("<- this run{}{}", own.devices() > 1 ? fmt::format(", each of {}", own.devices()) : "",
                     own.doubts.empty() ? "" : fmt::format(" ({})", check_text(own)));
}

void add_standing(const Entry& own, Entries others, Lines& lines) {
  const auto unranked = std::stable_partition(others.begin(), others.end(), [&](const Entry* entry) {
    return entry->work.version == own.work.version;
  });
  Entries ranked(others.begin(), unranked);
  const auto place = std::count_if(ranked.begin(), ranked.end(), [&](const Entry* entry) {
    return rate_of_one(*entry) > rate_of_one(own);
  });
  ranked.insert(ranked.begin() + place, &own);
  const bool is_alone = ranked.size() == 1;
  lines.push_back(
      fmt::format("Beside the reference results for {}, in MC/s for each device{}:", work_text(own),
                  is_alone ? "" : fmt::format(", this is number {} of {}", place + 1, ranked.size())));
  for (std::ptrdiff_t i = 0; i < std::ssize(ranked); ++i) {
    if (i > 0 && std::abs(i - place) > neighbours) continue;
    const std::string remark =
        i != place ? fmt::format("({:#.3g} times this run)", rate_of_one(*ranked[i]) / rate_of_one(own))
                   : own_remark(own);
    lines.push_back(row(is_alone ? "" : fmt::format("{}.", i + 1), *ranked[i], remark));
  }
  others.erase(others.begin(), unranked);
  others.resize(std::min(others.size(), most_unranked));
  for (const Entry* entry : others)
    lines.push_back(
        row("", *entry, fmt::format("(benchmark version {}, so not ranked)", entry->work.version)));
}

std::string nearest_work(const Entry& own, const std::vector<Entry>& references) {
  const auto distance = [&](const Entry& entry) {
    const Work& work = entry.work;
    return std::tuple(entry.is_other_version, work.problem != own.work.problem,
                      std::abs(std::log(work.cells() / own.work.cells())),
                      std::abs(work.steps - own.work.steps));
  };
  const Entry& nearest =
      *std::min_element(references.begin(), references.end(),
                        [&](const Entry& a, const Entry& b) { return distance(a) < distance(b); });
  const Work& work = nearest.work;
  return fmt::format("No reference result is of this work. The nearest is {}--size {} --steps {}{}{}.",
                     work.problem == "waves" ? "" : fmt::format("--problem {} ", work.problem), work.nx,
                     work.steps, own.work.is_exact() ? "" : " in exact double precision",
                     nearest.is_other_version ? fmt::format(", of benchmark version {}", work.version) : "");
}

}  // namespace

std::vector<Entry> reference_entries(const Reader& reader) {
  std::vector<Entry> entries;
  for (const ReferenceFile& file : reference_files()) {
    for (Entry& entry : parse_entries(std::string(file.name), file.json, reader)) {
      entry.role = Role::reference;
      entry.name.insert(0, "reference: ");
      if (entry.score) entries.push_back(std::move(entry));
    }
  }
  return entries;
}

Lines standings(const std::vector<Entry>& results, const std::vector<Entry>& references) {
  Lines lines;
  for (const Entry& own : results) {
    if (Entries others = of_the_same_work(own, references); !others.empty())
      add_standing(own, std::move(others), lines);
  }
  if (lines.empty() && !results.empty() && !references.empty())
    lines.push_back(nearest_work(results.back(), references));
  return lines;
}

}  // namespace hydro::report
