#include "report/tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "report/wording.hpp"

namespace hydro::report {
namespace {

std::string count_text(std::int64_t count) { return count > 0 ? std::to_string(count) : ""; }

std::string difference_text(const Judgement& judgement) {
  if (!judgement.base) return "";
  if (!judgement.exceeds_noise) return "noise unknown";
  if (!*judgement.exceeds_noise) return "within noise";
  if (!judgement.is_large_enough) return fmt::format("within {}%", least_difference_percent);
  return judgement.ratio > 1 ? "faster" : "slower";
}

std::string ratio_text(const std::optional<double>& ratio, const Judgement& judgement) {
  return ratio && judgement.base ? fmt::format("{:#.4g} of #{}", *ratio, *judgement.base + 1) : "";
}

// All that a reader should know before trusting the row.
std::string notes_text(const Entry& entry, const Judgement& judgement) {
  std::vector<std::string> notes;
  if (entry.has_failed() || entry.is_stopped() || entry.kind == "verify" || entry.screen)
    notes.push_back(entry.reason);
  for (const Doubt& doubt : entry.doubts) {
    if (!entry.is_promised() || doubt.kind != Doubt::Kind::edited) notes.push_back(doubt.text);
  }
  if (entry.is_profiled) notes.emplace_back("slowed by its profile");
  if (entry.backend != "cpu" && !entry.screen && entry.device_ids.size() < entry.ranks.size())
    notes.push_back(
        fmt::format("{} ranks on {}", entry.ranks.size(), counted(entry.device_ids.size(), "device")));
  if (!judgement.differences.empty())
    notes.push_back(fmt::format("not alike: {}", fmt::join(judgement.differences, ", ")));
  if (entry.role == Role::reference && entry.is_other_version && !judgement.base)
    notes.push_back(fmt::format("benchmark version {}, so not ranked", entry.work.version));
  return fmt::format("{}", fmt::join(notes, "; "));
}

const char* role_text(const Entry& entry) {
  return entry.role == Role::baseline ? "baseline" : entry.role == Role::reference ? "reference" : "result";
}

}  // namespace

Table results_table(const Comparison& comparison, const Verdict& verdict) {
  const std::vector<Entry>& entries = comparison.entries;
  const std::vector<Judgement>& judgements = comparison.judgements;
  Table table{{}, {entries.size(), std::vector<std::string>()}};
  add_column(table, "#", true, [&](auto i) { return std::to_string(i + 1); });
  add_column(table, "result", false, [&](auto i) { return entries[i].name; });
  add_column(table, "device", false, [&](auto i) { return device_text(entries[i]); });
  add_column(table, "ranks", true, [&](auto i) { return count_text(std::ssize(entries[i].ranks)); });
  add_column(table, "threads", true,
             [&](auto i) { return entries[i].backend == "cpu" ? count_text(entries[i].threads) : ""; });
  add_column(table, "work", false, [&](auto i) { return work_text(entries[i]); });
  add_column(table, "check", false, [&](auto i) { return check_text(entries[i]); });
  add_column(table, "gate", false, [&](auto i) {
    return verdict.marks[i].empty() && entries[i].role == Role::baseline ? "baseline" : verdict.marks[i];
  });
  add_column(table, "MC/s", true,
             [&](auto i) { return entries[i].score ? rate_text(entries[i].score->median) : ""; });
  add_column(table, "noise", true, [&](auto i) {
    const std::optional<Spread>& score = entries[i].score;
    return score ? shown("±{:.1f}%", score->noise, 100 / score->median) : "";
  });
  add_column(table, "ratio", true, [&](auto i) { return ratio_text(judgements[i].ratio, judgements[i]); });
  add_column(table, "difference", false, [&](auto i) { return difference_text(judgements[i]); });
  add_column(table, "roofline", true,
             [&](auto i) { return shown("{:.0f}%", entries[i].roofline_share, 100); });
  add_column(table, "W", true, [&](auto i) { return shown("{:.0f}", entries[i].watts); });
  add_column(table, "MC/s/W", true, [&](auto i) { return shown("{:#.3g}", entries[i].rate_per_watt()); });
  add_column(table, "ratio/W", true,
             [&](auto i) { return ratio_text(judgements[i].ratio_per_watt, judgements[i]); });
  add_column(table, "notes", false, [&](auto i) { return notes_text(entries[i], judgements[i]); });
  return without_empty_columns(std::move(table));
}

Table scaling_table(const Comparison& comparison) {
  Table table{{{"scaling"},
               {"#", true},
               {"device"},
               {"work"},
               {"ranks", true},
               {"threads", true},
               {"MC/s", true},
               {"speed-up", true},
               {"efficiency", true}},
              {}};
  for (const Scaling& scaling : comparison.scalings) {
    for (const Scaling::Point& point : scaling.points) {
      const Entry& entry = comparison.entries[point.entry];
      table.rows.push_back({scaling.is_weak ? "weak" : "strong", std::to_string(point.entry + 1),
                            device_text(entry), work_text(entry), std::to_string(entry.ranks.size()),
                            entry.backend == "cpu" ? std::to_string(entry.threads) : "",
                            rate_text(entry.rate()), fmt::format("{:.2f}", point.speed_up),
                            fmt::format("{:.0f}%", 100 * point.efficiency())});
    }
  }
  return without_empty_columns(std::move(table));
}

Table software_table(const Comparison& comparison) {
  Table table{
      {{"#", true}, {"device"}, {"compiler"}, {"flags"}, {"GPU flags"}, {"driver"}, {"MPI"}, {"Hydro"}}, {}};
  const auto setup = [&](std::size_t i) {
    return std::pair(device_text(comparison.entries[i]), comparison.judgements[i].software);
  };
  // Neighbours that are alike, as in a sweep, share a row.
  for (std::size_t first = 0, end = 0; first < comparison.entries.size(); first = end) {
    while (end < comparison.entries.size() && setup(end) == setup(first)) ++end;
    const auto [device, own] = setup(first);
    if (own == Software{}) continue;
    table.rows.push_back({end == first + 1 ? std::to_string(end) : fmt::format("{}-{}", first + 1, end),
                          device, own.compiler, own.flags, own.gpu_flags, own.driver, own.mpi, own.hydro});
  }
  return without_empty_columns(std::move(table));
}

Table data_table(const Comparison& comparison, const Verdict& verdict) {
  const std::vector<Entry>& entries = comparison.entries;
  const std::vector<Judgement>& judgements = comparison.judgements;
  Table table{{}, {entries.size(), std::vector<std::string>()}};
  const auto add = [&](const char* heading, const std::function<std::string(const Entry&)>& cell) {
    add_column(table, heading, false, [&](auto i) { return cell(entries[i]); });
  };
  add_column(table, "number", true, [&](auto i) { return std::to_string(i + 1); });
  add("result", &Entry::name);
  add("kind", &Entry::kind);
  add("status", &Entry::status);
  add("verified", [](const Entry& entry) { return entry.is_verified ? "true" : "false"; });
  add("backend", &Entry::backend);
  add("device", &Entry::device);
  add("ranks", [](const Entry& entry) { return count_text(std::ssize(entry.ranks)); });
  add("threads", [](const Entry& entry) { return count_text(entry.threads); });
  add("problem", [](const Entry& entry) { return entry.work.problem; });
  add("nx", [](const Entry& entry) { return count_text(entry.work.nx); });
  add("ny", [](const Entry& entry) { return count_text(entry.work.ny); });
  add("steps", [](const Entry& entry) { return count_text(entry.work.steps); });
  add("precision", [](const Entry& entry) { return entry.work.precision; });
  add("math", [](const Entry& entry) { return entry.work.math; });
  add("benchmark_version", [](const Entry& entry) { return count_text(entry.work.version); });
  add("mcells_per_s", [](const Entry& entry) { return entry.score ? shown("{}", entry.score->median) : ""; });
  add("noise_mcells_per_s",
      [](const Entry& entry) { return entry.score ? shown("{}", entry.score->noise) : ""; });
  add("roofline_share", [](const Entry& entry) { return shown("{}", entry.roofline_share); });
  add("joules_per_mcell", [](const Entry& entry) { return shown("{}", entry.joules_per_mcell); });
  add_column(table, "base", true,
             [&](auto i) { return judgements[i].base ? std::to_string(*judgements[i].base + 1) : ""; });
  add_column(table, "ratio", true, [&](auto i) {
    const bool is_first = entries[i].score && entries[i].role != Role::reference;
    return judgements[i].base || is_first ? shown("{}", judgements[i].ratio) : "";
  });
  add_column(table, "difference", false, [&](auto i) { return difference_text(judgements[i]); });
  for (const bool is_weak : {false, true}) {
    std::vector<std::optional<double>> speed_ups(entries.size());
    std::vector<std::optional<double>> efficiencies(entries.size());
    for (const Scaling& scaling : comparison.scalings) {
      if (scaling.is_weak != is_weak) continue;
      for (const Scaling::Point& point : scaling.points) {
        speed_ups[point.entry] = point.speed_up;
        efficiencies[point.entry] = point.efficiency();
      }
    }
    add_column(table, is_weak ? "weak_speed_up" : "strong_speed_up", true,
               [&](auto i) { return shown("{}", speed_ups[i]); });
    add_column(table, is_weak ? "weak_efficiency" : "strong_efficiency", true,
               [&](auto i) { return shown("{}", efficiencies[i]); });
  }
  add_column(table, "notes", false, [&](auto i) { return notes_text(entries[i], judgements[i]); });
  add("role", role_text);
  add("check", check_text);
  add_column(table, "gate", false, [&](auto i) { return verdict.marks[i]; });
  add("devices", [](const Entry& entry) { return count_text(std::ssize(entry.device_ids)); });
  add("watts", [](const Entry& entry) { return shown("{}", entry.watts); });
  add("mcells_per_s_per_watt", [](const Entry& entry) { return shown("{}", entry.rate_per_watt()); });
  add_column(table, "ratio_per_watt", true,
             [&](auto i) { return shown("{}", judgements[i].ratio_per_watt); });
  add("hydro", [](const Entry& entry) { return entry.software.hydro; });
  add("compiler", [](const Entry& entry) { return entry.software.compiler; });
  add("flags", [](const Entry& entry) { return entry.software.flags; });
  add("gpu_flags", [](const Entry& entry) { return entry.software.gpu_flags; });
  add("driver", [](const Entry& entry) { return entry.software.driver; });
  return table;
}

}  // namespace hydro::report
