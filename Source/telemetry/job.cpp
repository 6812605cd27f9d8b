#include "telemetry/job.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

#include "io/result.hpp"
#include "telemetry/describe.hpp"

namespace hydro::telemetry {
namespace {

using RankFinding = JobSummary::RankFinding;

// At least 1. The cause counts first, and then the size.
double gravity(const Finding& finding) {
  return 1 + static_cast<int>(Cause::shared_cores) - static_cast<int>(finding.cause) +
         finding.size / (1 + finding.size);
}

Json as_list(const Finding& finding) {
  return {finding.cause, finding.size, finding.evidence, finding.next_step};
}

RankFinding from_list(const Json& json, int rank) { return {{json[0], json[1], json[2], json[3]}, rank}; }

std::optional<RankFinding> gravest(World& world, const std::vector<Finding>& findings,
                                   bool (*counts)(Cause)) {
  const auto own = std::find_if(findings.begin(), findings.end(),
                                [&](const Finding& finding) { return counts(finding.cause); });
  const bool has_one = own != findings.end();
  const double most = world.max_of(has_one ? gravity(*own) : 0);
  const std::optional<int> rank = world.first_rank_with(has_one && gravity(*own) == most);
  if (!rank) return {};
  return from_list(Json::parse(world.broadcast(has_one ? packed(as_list(*own)) : "", *rank)), *rank);
}

std::vector<JobSummary::JobUnread> all_unread(World& world, const std::vector<Unread>& own) {
  std::array<double, topic_count> ranks{};
  std::array<std::string, topic_count> whys;
  for (const Unread& unread : own) {
    ranks.at(static_cast<std::size_t>(unread.topic)) = 1;
    whys.at(static_cast<std::size_t>(unread.topic)) = unread.why;
  }
  world.sum(ranks);
  std::vector<JobSummary::JobUnread> all;
  for (std::size_t i = 0; i < topic_count; ++i) {
    if (const std::optional<int> first = world.first_rank_with(!whys[i].empty()))
      all.push_back(
          {{static_cast<Topic>(i), world.broadcast(whys[i], *first)}, *first, static_cast<int>(ranks[i])});
  }
  return all;
}

}  // namespace

std::set<std::uint32_t> processes_on_node(World& world) {
  std::set<std::uint32_t> processes;
  for (const std::string& id : world.gather_on_node(std::to_string(getpid()))) {
    // Ranks in containers of their own may have equal ids, and each must still be counted.
    auto process = static_cast<std::uint32_t>(std::stoul(id));
    while (!processes.insert(process).second) process += 1U << 22;
  }
  return processes;
}

Energy total_energy(World& world, const Readings& readings) {
  const std::string obstacle = readings.energy_obstacle();
  if (const std::optional<int> rank = world.first_rank_with(!obstacle.empty()))
    return {{}, world.broadcast(obstacle, *rank)};
  const std::string meter = readings.identity.uuid + readings.identity.pci_address;
  const std::vector<std::string> meters = world.gather_on_node(meter);
  const bool is_first = std::find(meters.begin(), meters.end(), meter) - meters.begin() == world.node_rank();
  double joules = is_first ? readings.joules().value_or(0) : 0;
  world.sum({&joules, 1});
  const std::vector<std::string> sources = world.gather(readings.energy_source());
  return {joules, fmt::format("{}", fmt::join(std::set(sources.begin(), sources.end()), "+"))};
}

JobSummary summarize(World& world, const Readings& readings, const Judgement& judgement) {
  const std::vector<Finding>& own = judgement.findings;
  const double heat = std::clamp(readings.temperature_c.most / 1000, 0.0, 0.9);
  const std::vector<double> gravities = world.gather_numbers(own.empty() ? heat : gravity(own.front()));
  std::vector<int> worst(gravities.size());
  std::iota(worst.begin(), worst.end(), 0);
  std::stable_sort(worst.begin(), worst.end(), [&](int a, int b) { return gravities[a] > gravities[b]; });
  worst.resize(std::min(worst.size(), most_listed_ranks));

  JobSummary summary;
  summary.worst_rank = worst.front();
  summary.worst_in_words = world.broadcast(in_words(readings), summary.worst_rank);
  summary.worst_as_json = world.broadcast(packed(json_of(readings)), summary.worst_rank);
  summary.ranks_with_findings = static_cast<int>(
      std::count_if(gravities.begin(), gravities.end(), [](double one) { return one >= 1; }));

  Json list = Json::array();
  for (const Finding& finding : own) list.push_back(as_list(finding));
  const bool is_listed = std::find(worst.begin(), worst.end(), world.rank()) != worst.end();
  const std::vector<std::string> lists = world.gather(is_listed ? packed(list) : "");
  for (const int rank : worst) {
    for (const Json& finding : Json::parse(lists[rank])) summary.findings.push_back(from_list(finding, rank));
  }
  summary.unread = all_unread(world, judgement.unread);
  summary.throttled = gravest(world, own, is_throttling);
  summary.disturbed = gravest(world, own, is_disturbance);
  return summary;
}

}  // namespace hydro::telemetry
