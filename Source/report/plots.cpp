#include "report/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/html.hpp"
#include "report/software.hpp"
#include "report/wording.hpp"

namespace hydro::report {
namespace {

constexpr std::size_t most_rank_charts = 24;

const char* reference_text(const Entry& entry) { return entry.role == Role::reference ? ", reference" : ""; }

// What, beside its device and work, sets an entry's curve apart.
std::string job_text(const Entry& entry) {
  return (entry.ranks.size() > 1 ? fmt::format(", {} ranks", entry.ranks.size()) : "") +
         (entry.backend == "cpu" ? fmt::format(", {}", counted(entry.threads, "thread")) : "") +
         reference_text(entry);
}

}  // namespace

Plots::Plots(const Comparison& comparison) : comparison_(comparison), entries_(comparison.entries) {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    if (!entries_[i].score) continue;
    scored_.push_back(i);
    colours_.emplace(device(i), colours_.size());
  }
}

std::string Plots::device(std::size_t i) const { return device_text(entries_[i]); }

std::string Plots::setup(std::size_t i) const {
  return device(i) + software_text(comparison_.judgements[i].software);
}

std::string Plots::name(std::size_t i) const { return fmt::format("#{} {}", i + 1, entries_[i].name); }

std::string Plots::hint(std::size_t i) const {
  return fmt::format("{}: {} MC/s", name(i), rate_text(score(i).median));
}

// Each version of the benchmark is other work, and so has a chart of its own.
std::string Plots::ranking(const char* unit,
                           const std::function<std::optional<Bar>(const Entry&)>& bar_of) const {
  std::map<int, std::vector<Bar>> charts;  // 0 is this program's version, and plain runs
  std::map<std::string, std::size_t> legend;
  for (const std::size_t i : scored_) {
    const Entry& entry = entries_[i];
    std::optional<Bar> bar = bar_of(entry);
    if (!bar) continue;
    bar->name =
        name(i) + (entry.role == Role::reference ? "" : software_text(comparison_.judgements[i].software));
    bar->note +=
        fmt::format(" on {} {}x{}{}{}", entry.work.problem, entry.work.nx, entry.work.ny, variant_text(entry),
                    entry.is_sound() ? "" : fmt::format(", {}", check_text(entry)));
    bar->colour = legend[device(i)] = colours_.at(device(i));
    bar->is_pale = !entry.is_sound();
    charts[entry.is_other_version ? entry.work.version : 0].push_back(*bar);
  }
  if (charts.empty()) return "";
  std::string html;
  for (auto& [version, bars] : charts) {
    std::stable_sort(bars.begin(), bars.end(), [](const Bar& a, const Bar& b) { return a.value > b.value; });
    if (version != 0) {
      html +=
          fmt::format("<h3>Benchmark version {}{}</h3>", version,
                      charts.size() > 1 ? ", which is not ranked with the others and has its own scale" : "");
    }
    html += bar_chart(bars, unit);
  }
  html += "<ul class=\"legend\">";
  for (const auto& [title, colour] : legend) html += legend_item(colour_style(colour), title);
  return html + "</ul>";
}

std::string Plots::devices() const {
  return ranking("MC/s for each device", [](const Entry& entry) {
    const double rate = entry.rate() / entry.devices();
    return Bar{"",
               rate_text(rate) + (entry.devices() > 1 ? fmt::format(", each of {},", entry.devices()) : ""),
               rate, entry.score.value_or(Spread{}).noise.value_or(0) / entry.devices()};
  });
}

std::string Plots::energy() const {
  return ranking("MC/s for each watt", [](const Entry& entry) -> std::optional<Bar> {
    const std::optional<double> rate = entry.rate_per_watt();
    if (!rate) return {};
    return Bar{"",
               fmt::format("{:#.3g} at {:.0f} W ({})", *rate, entry.watts.value_or(0), entry.energy_source),
               *rate};
  });
}

std::string Plots::sizes() const {
  std::map<std::string, Curve> series;
  std::set<std::string> own;
  for (const std::size_t i : scored_) {
    const Work& work = entries_[i].work;
    const std::string title =
        fmt::format("{}{}, {}{}", setup(i), job_text(entries_[i]), work.problem, variant_text(entries_[i]));
    series[title].colour = colours_.at(device(i));
    series[title].points.push_back(
        {std::sqrt(work.cells()), score(i).median, score(i).noise.value_or(0), hint(i)});
    if (entries_[i].role != Role::reference) own.insert(title);
  }
  // Lone points would only crowd a plot that has curves, unless they are all that the user has brought.
  const auto is_lone = [&](const std::string& title) { return series.at(title).points.size() == 1; };
  if (!std::all_of(own.begin(), own.end(), is_lone)) own.clear();
  std::erase_if(series, [&](const auto& one) { return is_lone(one.first) && !own.contains(one.first); });
  std::vector<Curve> curves;
  std::set<std::size_t> taken;
  for (auto& [title, curve] : series) {
    std::stable_sort(curve.points.begin(), curve.points.end(),
                     [](const auto& a, const auto& b) { return a.x < b.x; });
    const bool is_first = taken.insert(curve.colour).second;
    curves.push_back(
        {title, curve.points, is_first ? curve.colour : colours_.size() + curves.size() - taken.size()});
  }
  return curves.empty() ? "" : line_chart(curves, {"cells a side", 2}, {"MC/s", 10});
}

std::string Plots::scaling() const {
  std::vector<Curve> curves;
  double fewest = HUGE_VAL;
  double most = 0;
  for (const Scaling& scaling : comparison_.scalings) {
    const std::size_t first = scaling.points.front().entry;
    const Work& work = entries_[first].work;
    Curve curve{fmt::format("{}, {} from {}x{}{}", setup(first), scaling.is_weak ? "weak" : "strong", work.nx,
                            work.ny, variant_text(entries_[first])),
                {},
                curves.size()};
    for (const Scaling::Point& point : scaling.points) {
      const auto ranks = static_cast<double>(entries_[point.entry].ranks.size());
      curve.points.push_back({ranks, 100 * point.efficiency(), 0,
                              fmt::format("{}, speed-up {:.2f}", hint(point.entry), point.speed_up)});
      fewest = std::min(fewest, ranks);
      most = std::max(most, ranks);
    }
    curves.push_back(curve);
  }
  if (curves.empty()) return "";
  curves.push_back({"ideal", {{fewest, 100, 0, ""}, {most, 100, 0, ""}}, Curve::grey, true});
  return line_chart(curves, {"ranks", 2}, {"efficiency, %"});
}

// For one device, so that one pair of ceilings serves for any number of them.
std::string Plots::roofline() const {
  std::map<std::string, std::size_t> best;
  for (const std::size_t i : scored_) {
    if (!entries_[i].roofline_share) continue;
    const std::string title = device(i) + variant_text(entries_[i]) + reference_text(entries_[i]);
    std::size_t& held = best.emplace(title, i).first->second;
    if (entries_[i].roofline_share > entries_[held].roofline_share) held = i;
  }
  std::vector<Curve> curves;
  for (const auto& [title, i] : best) {
    const Entry& entry = entries_[i];
    const double unit = 1e9 * entry.devices();
    const double memory = entry.peak_bytes_per_s / unit;
    const double arithmetic = entry.peak_flops_per_s / unit;
    Curve ceiling{"", {}, colours_.at(device(i)), true};
    for (const double intensity : {0.5, std::clamp(arithmetic / memory, 0.5, 64.0), 64.0}) {
      ceiling.points.push_back({intensity, std::min(arithmetic, memory * intensity), 0, ""});
    }
    curves.push_back(ceiling);
    const Curve::Point reached{entry.flops_per_cell_update / entry.bytes_per_cell_update,
                               1e6 * score(i).median * entry.flops_per_cell_update / unit, 0, hint(i)};
    curves.push_back({fmt::format("{}, {:.0f}% (#{})", title, 100 * entry.roofline_share.value_or(0), i + 1),
                      {reached},
                      ceiling.colour});
  }
  return curves.empty() ? ""
                        : line_chart(curves, {"flops for each byte", 2}, {"GFLOP/s for each device", 10});
}

std::string Plots::soaks() const {
  std::vector<Curve> curves;
  for (const std::size_t i : scored_) {
    const Entry& entry = entries_[i];
    if (!entry.soak_s) continue;
    Curve& curve = curves.emplace_back(Curve{name(i), {}, curves.size()});
    // Of a long soak, the slowest repeat in each pixel's width.
    const auto stride = std::ssize(entry.rates) / 500 + 1;
    for (std::ptrdiff_t k = 0; k < std::ssize(entry.rates); k += stride) {
      const auto first = entry.rates.begin() + k;
      const double rate = *std::min_element(first, first + std::min(stride, entry.rates.end() - first));
      curve.points.push_back({entry.starts_s[k], rate, 0, k == 0 ? hint(i) : ""});
    }
  }
  return curves.empty() ? "" : line_chart(curves, {"seconds"}, {"MC/s"});
}

std::string Plots::ranks() const {
  std::vector<std::size_t> jobs = scored_;
  std::erase_if(jobs, [&](std::size_t i) { return entries_[i].ranks.size() == 1; });
  if (jobs.empty()) return "";
  std::stable_partition(jobs.begin(), jobs.end(), [&](std::size_t i) {
    return std::any_of(entries_[i].ranks.begin(), entries_[i].ranks.end(),
                       [](const RankTime& rank) { return rank.is_slow; });
  });
  std::string html;
  for (std::size_t k = 0; k < std::min(jobs.size(), most_rank_charts); ++k) {
    std::vector<Stack> stacks;
    for (const RankTime& rank : entries_[jobs[k]].ranks) {
      stacks.push_back({rank.compute_s, rank.wait_s, rank.is_slow,
                        fmt::format("rank {} on {} ({}): computed {:.3g} s, waited {:.3g} s", stacks.size(),
                                    rank.host, rank.device, rank.compute_s, rank.wait_s)});
    }
    html += fmt::format("<div><h3>{}</h3>{}</div>", escape_html(name(jobs[k])), rank_chart(stacks));
  }
  return fmt::format(R"(<div class="many">{}</div><ul class="legend">{}{}{}{}</ul>)", html,
                     legend_item("c0", "computing"), legend_item("slow", "computing, on a slow rank"),
                     legend_item("wait", "waiting"),
                     jobs.size() > most_rank_charts
                         ? fmt::format("<li>{} more jobs are not drawn</li>", jobs.size() - most_rank_charts)
                         : "");
}

}  // namespace hydro::report
