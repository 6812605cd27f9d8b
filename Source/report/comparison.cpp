#include "report/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "report/screen.hpp"
#include "report/software.hpp"
#include "report/wording.hpp"

namespace hydro::report {
namespace {

std::vector<std::string> differences(const Work& a, const Work& b) {
  std::vector<std::string> found;
  const auto note = [&](bool differs, const char* what) {
    if (differs) found.emplace_back(what);
  };
  note(a.problem != b.problem, "problem");
  note(a.nx != b.nx || a.ny != b.ny, "size");
  note(a.steps != b.steps, "steps");
  note(a.precision != b.precision, "precision");
  note(a.math != b.math, "math");
  note(a.problem == b.problem && a.method != b.method, "method");
  note(a.version != b.version, "benchmark version");
  return found;
}

// Entries that others can be set against. Among those of equal work the same devices and ranks count most,
// so that two tours of a machine pair up.
class Bases {
 public:
  void add(const Entry& entry, std::size_t number) {
    auto& firsts = by_work_[entry.work];
    for (const std::size_t trait : traits_of(entry)) firsts.emplace(trait, number);
  }

  [[nodiscard]] std::optional<std::size_t> most_like(const Entry& entry) const {
    const auto alike = by_work_.find(entry.work);
    if (alike == by_work_.end()) return {};
    for (const std::size_t trait : traits_of(entry)) {
      if (const auto found = alike->second.find(trait); found != alike->second.end()) return found->second;
    }
    return {};
  }

 private:
  // Hashes of ever less that two entries may have in common.
  static std::array<std::size_t, 9> traits_of(const Entry& entry) {
    const std::string kind = device_text(entry);
    const std::string devices = fmt::format("{} x {}", kind, entry.device_ids.size());
    const std::string ranks = fmt::format("{} ranks", entry.ranks.size());
    const std::string job = fmt::format("{}, {}, soak {}", devices, ranks, entry.soak_s.has_value());
    const std::string place = fmt::format("{} on {}", job, fmt::join(entry.device_ids, ", "));
    const std::string name = " named " + entry.name;
    const std::hash<std::string> hash;
    return {hash(place + name), hash(place),        hash(job + name), hash(job), hash(devices),
            hash(kind),         hash(ranks + name), hash(ranks),      0};
  }

  std::map<Work, std::map<std::size_t, std::size_t>> by_work_;
};

void judge(const Entry& entry, const Entry& base, Judgement& judgement) {
  if (!entry.score || !base.score) return;
  judgement.ratio = entry.rate() / base.rate();
  if (entry.joules_per_mcell && base.joules_per_mcell)
    judgement.ratio_per_watt = *base.joules_per_mcell / *entry.joules_per_mcell;
  Spread against = *base.score;
  // A promised figure is exact.
  if (base.is_promised()) against.noise = 0;
  judgement.exceeds_noise = differ_beyond_noise(*entry.score, against);
  judgement.is_large_enough = differ_enough_to_matter(*entry.score, *base.score);
  judgement.differences = differences(entry.work, base.work);
}

std::vector<Judgement> judgements_of(const std::vector<Entry>& entries) {
  std::vector<Judgement> judgements(entries.size());
  std::optional<std::size_t> first;
  Bases bases;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (!entry.score) continue;
    Judgement& judgement = judgements[i];
    if (entry.role == Role::reference) {
      judgement.base = bases.most_like(entry);
    } else if (!first || entry.role == Role::baseline) {
      first = first.value_or(i);
      bases.add(entry, i);
    } else if (entries[*first].file == entry.file) {
      judgement.base = first;
      bases.add(entry, i);
    } else {
      const std::optional<std::size_t> alike = bases.most_like(entry);
      judgement.base = alike ? alike : first;
      if (!alike && entries[*first].role != Role::baseline) bases.add(entry, i);
    }
    if (judgement.base) judge(entry, entries[*judgement.base], judgement);
  }
  return judgements;
}

// No two runs time several repeats alike to the nanosecond, whatever their dates and names say. The result
// that a promise was written into may still be held to it.
void find_copies(std::vector<Entry>& entries) {
  std::map<std::tuple<Work, std::vector<double>, std::string>, std::size_t> seen;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    if (!(entry.score || entry.screen) || entry.role == Role::reference || entry.is_score_edited) continue;
    std::vector<double> rates = entry.rates;
    if (entry.screen) {
      for (const Sample& sample : entry.screen->devices.front().rates) rates.push_back(sample.value);
    }
    // A screen's rates are rounded.
    const std::string rest =
        entry.rates.size() > 1 ? ""
                               : fmt::format("{} {} {}", entry.seconds, entry.date, entry.device_ids.front());
    const std::size_t first = seen.emplace(std::tuple(entry.work, rates, rest), i).first->second;
    if (first == i) continue;
    entry.doubts.push_back(
        {Doubt::Kind::copy,
         fmt::format("a copy of #{}{}", first + 1,
                     entries[first].role == Role::baseline ? ", the baseline itself" : "")});
  }
}

// The references' hashes are known to be right, whether they are listed or not. Without one, the first
// entry's stands.
void find_other_hashes(std::vector<Entry>& entries, const std::vector<Entry>& references) {
  struct Witness {
    std::string hash;
    std::string name;
  };
  std::map<std::string, Witness> known;
  for (const Entry& reference : references)
    known.try_emplace(reference.answer, Witness{reference.state_hash, "a reference result"});
  for (std::size_t i = 0; i < entries.size(); ++i) {
    Entry& entry = entries[i];
    if (entry.answer.empty() || entry.state_hash.empty()) continue;
    const Witness& first =
        known.try_emplace(entry.answer, Witness{entry.state_hash, fmt::format("#{}", i + 1)}).first->second;
    if (first.hash == entry.state_hash) continue;
    entry.doubts.push_back(
        {Doubt::Kind::wrong_hash,
         fmt::format("its state hash is not that of {}, which did the same work", first.name)});
  }
}

void add_scalings(const std::vector<Entry>& entries, bool is_weak, std::vector<Scaling>& scalings) {
  std::map<std::string, std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    if (!entry.score || entry.role == Role::reference) continue;
    const Work& work = entry.work;
    const std::string size = is_weak
                                 ? fmt::format("{}", work.cells() / static_cast<double>(entry.ranks.size()))
                                 : fmt::format("{} {}", work.nx, work.ny);
    groups[fmt::format("{} {} {} {} {} {} {} {} {} {} {}", device_text(entry), entry.software.compiler,
                       entry.software.flags, entry.software.gpu_flags, work.problem, work.steps,
                       work.precision, work.math, work.method, work.version, size)]
        .push_back(i);
  }
  const auto ranks = [&](std::size_t i) { return entries[i].ranks.size(); };
  const auto resources = [&](std::size_t i) {
    return entries[i].backend == "cpu" ? static_cast<double>(entries[i].threads) : entries[i].devices();
  };
  for (auto& [title, members] : groups) {
    std::stable_sort(members.begin(), members.end(), [&](auto a, auto b) { return ranks(a) < ranks(b); });
    const std::size_t first = members.front();
    if (ranks(first) == ranks(members.back())) continue;
    Scaling& scaling = scalings.emplace_back(Scaling{is_weak, {}});
    for (const std::size_t i : members)
      scaling.points.push_back(
          {i, resources(i) / resources(first), entries[i].rate() / entries[first].rate()});
  }
}

}  // namespace

Comparison compare(std::vector<Entry> entries, const std::vector<Entry>& references) {
  find_copies(entries);
  find_other_hashes(entries, references);
  Comparison comparison;
  comparison.judgements = judgements_of(entries);
  std::vector<Software> software = software_differences(entries);
  for (std::size_t i = 0; i < entries.size(); ++i) comparison.judgements[i].software = std::move(software[i]);
  add_scalings(entries, false, comparison.scalings);
  add_scalings(entries, true, comparison.scalings);
  comparison.entries = std::move(entries);
  return comparison;
}

}  // namespace hydro::report
