#include "screen/outcome.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "screen/verdicts.hpp"
#include "suite/workload.hpp"

namespace hydro::screen {
namespace {

// With every series, the result of 10,000 devices would be more than `compare` reads.
constexpr std::size_t most_series = 1000;

std::int64_t count_of(const Json& devices, const char* verdict) {
  return std::count_if(devices.begin(), devices.end(),
                       [&](const Json& entry) { return entry["verdict"] == verdict; });
}

// Slurm's own name for each host. Some launchers hand one node's environment to all, and then it is not used.
std::map<std::string, std::string> node_names(const Json& devices) {
  std::map<std::string, std::set<std::string>> claims;
  for (const Json& entry : devices) {
    if (entry.contains("private")) claims[entry["private"]["node"]].insert(entry["host"]);
  }
  std::map<std::string, std::string> names;
  for (const auto& [node, hosts] : claims) {
    if (!node.empty() && hosts.size() == 1) names[*hosts.begin()] = node;
  }
  return names;
}

std::set<std::string> bad_hosts(const Json& devices, const Json& links) {
  const std::map<std::string, std::string> names = node_names(devices);
  std::set<std::string> bad;
  const auto add = [&](const std::string& host) {
    bad.insert(names.contains(host) ? names.at(host) : short_name(host));
  };
  for (const Json& entry : devices) {
    if (entry["verdict"] == "fail") add(entry["host"]);
  }
  for (const Json& finding : links["findings"]) {
    if (finding["cause"] == "slow_node") add(finding["hosts"][0]);
  }
  return bad;
}

Json left_out(const Json& devices) {
  Json all = Json::array();
  std::set<std::string> seen;
  for (const Json& entry : devices) {
    if (!entry.contains("private")) continue;
    for (const Json& device : entry["private"].value("left_out", Json::array())) {
      if (seen.insert(packed(device)).second) all.push_back(device);
    }
  }
  return all;
}

void drop_spare_series(Json& devices) {
  std::size_t kept = 0;
  const auto empty = [](Json& series) {
    for (Json& column : series) column.clear();
  };
  for (const char* verdict : {"fail", "not tested", "pass"}) {
    for (Json& entry : devices) {
      if (entry["verdict"] != verdict || ++kept <= most_series) continue;
      empty(entry["series"]);
      if (entry["readings"].is_object()) empty(entry["readings"]["series"]);
    }
  }
}

// The keys that all results share.
Json common_json(const Json& devices, const std::vector<std::string>& command) {
  std::set<std::string> backends;
  for (const Json& entry : devices) backends.insert(entry["backend"]);
  backends.erase("");
  RunRecord record;
  for (const std::string& backend : backends) record.ranks.emplace_back().backend = backend;
  return result_json(record, command);
}

}  // namespace

Json lost_entry(const std::string& introduction, const LostRank& lost, const std::string& crash) {
  RankInfo rank;
  rank.host = lost.identity.host;
  rank.device = lost.identity.device;
  rank.device_id = lost.identity.device_id;
  Json entry = introduction.empty() ? blank_entry(rank) : Json::parse(introduction);
  add_finding(entry, crash.empty() ? "hung" : "crashed", 1,
              !crash.empty()  ? crash
              : lost.is_stuck ? "it stopped answering: stuck in a call that did not return"
                              : "it stopped answering: its process is stopped, frozen or cut off",
              "Look for the driver's or the kernel's messages in the host's dmesg, then restart the host and "
              "screen it again");
  return entry;
}

Json result_of(Evidence evidence) {
  Json& devices = evidence.devices;
  for (std::size_t rank = 0; rank < devices.size(); ++rank) devices[rank]["rank"] = rank;
  judge_devices(devices, evidence.baseline);
  Json links = links_json(evidence.links);
  const std::int64_t passed = count_of(devices, "pass");
  const std::int64_t failed = count_of(devices, "fail");
  const std::int64_t untested = count_of(devices, "not tested");
  const Json without_rank = left_out(devices);
  const bool has_failed = failed > 0 || links["verdict"] == "fail";
  const bool is_whole = untested == 0 && without_rank.empty();
  std::string reason = fmt::format("{} of {} passed", passed, counted(std::ssize(devices), "device"));
  if (failed > 0) reason += fmt::format(", {} failed", failed);
  if (untested > 0) reason += fmt::format(", {} not tested", untested);
  if (!without_rank.empty()) reason += fmt::format(", and {} more had no rank", without_rank.size());
  if (links["verdict"] == "fail") reason += fmt::format("; {}", links["reason"].get<std::string>());

  const Json common = common_json(devices, evidence.command);
  const std::string& baseline = evidence.baseline.path;
  Json result = {{"schema", result_schema},
                 {"kind", "screen"},
                 {"status", has_failed ? "failed"
                            : is_whole ? "ok"
                                       : "stopped"},
                 {"reason", reason},
                 {"label", evidence.label},
                 {"verified", !has_failed && is_whole},
                 {"screen",
                  {{"version", suite::benchmark_version},
                   {"seconds", evidence.settings.seconds},
                   {"memory_percent", evidence.settings.memory_percent},
                   {"baseline", baseline.empty() ? Json() : Json(baseline)},
                   {"passed", passed},
                   {"failed", failed},
                   {"not_tested", untested},
                   {"bad_hosts", bad_hosts(devices, links)},
                   {"left_out", without_rank}}}};
  for (const char* key : {"backend", "build", "command", "date"}) result[key] = common[key];
  for (Json& entry : devices) entry.erase("private");
  drop_spare_series(devices);
  result["links"] = std::move(links);
  result["devices"] = std::move(devices);
  return result;
}

std::string host_list(const std::vector<std::string>& hosts) {
  return hosts.empty() ? "" : fmt::format("{}\n", fmt::join(hosts, ","));
}

std::string short_name(const std::string& host) { return host.substr(0, host.find('.')); }

}  // namespace hydro::screen
