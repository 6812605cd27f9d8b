#include "screen/verdicts.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace hydro::screen {
namespace {

constexpr double least_of_rate = 0.9;

// Another guest on the same physical core slows a virtual CPU steadily, and no account of Linux shows it.
constexpr double least_of_virtual_rate = 0.8;

// A link with half its lanes is below this, and a healthy one on the far socket is above.
constexpr double least_of_host_link = 0.6;

// In a shorter run a hiccup can move the median, so only the upper quartile counts.
constexpr double steady_seconds = 10;

enum class Weight { fails, leaves_untested, is_a_note };

Weight weight_of(const Json& finding) {
  constexpr std::array<std::string_view, 5> untested = {"stopped", "disturbed", "little_memory",
                                                        "no_baseline", "cannot_run"};
  const std::string cause = finding["cause"];
  if (cause == "shared_gpu" || cause == "shared_cores") return Weight::is_a_note;
  return std::count(untested.begin(), untested.end(), cause) > 0 ? Weight::leaves_untested : Weight::fails;
}

bool is_note(const Json& finding) { return weight_of(finding) == Weight::is_a_note; }

struct Kind {
  Standard best;
  int rates = 0;
  int host_links = 0;
  bool has_run = false;
};

bool is_so(const Json& entry, const char* key) {
  return entry.contains("private") && entry["private"].value(key, false);
}

// Other work can make a good device slow, but not a slow one fast.
void add_shortfall(Json& entry, const char* cause, double size, const std::string& evidence,
                   const char* next_step) {
  const Json& findings = entry["findings"];
  const auto note = std::find_if(findings.begin(), findings.end(), [&](const Json& finding) {
    // A GPU loses no more than the time for which its host's thread was held up.
    const bool is_too_small = finding["cause"] == "shared_cores" && is_so(entry, "is_gpu") &&
                              1 - size < least_of_rate * (1 - finding["size"].get<double>());
    return is_note(finding) && !is_too_small;
  });
  if (note == findings.end()) return add_finding(entry, cause, size, evidence, next_step);
  add_finding(entry, "disturbed", size,
              fmt::format("{}. But it was disturbed: {}", evidence, (*note)["evidence"].get<std::string>()),
              (*note)["next_step"].get<std::string>());
}

void judge_rate(Json& entry, const Kind& kind, const char* source) {
  if (entry["mcells_per_s"].is_null()) return add_unread(entry, "speed", "too few of its steps were right");
  if (kind.rates < 2)
    return add_unread(entry, "speed", "there is no other device of its kind, and no --baseline with one");
  const double standard = kind.best.mcells_per_s;
  const double seconds = entry["seconds"];
  entry["standard_mcells_per_s"] = standard;
  const double rate = entry[seconds < steady_seconds ? "quick_mcells_per_s" : "mcells_per_s"];
  const double share = rate / standard;
  entry["share_of_standard"] = std::min(share, 1.0);
  if (share >= (entry["virtual_cpu"] == true ? least_of_virtual_rate : least_of_rate)) return;
  add_shortfall(
      entry, "slow", 1 - share,
      fmt::format("{:.5g} MC/s, {:.0f}% below the {:.5g} of {}", rate, 100 * (1 - share), standard, source),
      "Hold its clocks, power and temperature against a good device's. If they agree, swap it into "
      "another slot, and see whether the shortfall follows it");
}

void judge_host_link(Json& entry, const Kind& kind, const char* source) {
  if (entry["host_link"].is_null()) return;
  if (kind.host_links < 2)
    return add_unread(entry, "host_link", "there is no other device of its kind, and no --baseline with one");
  const Standard own = figures_of(entry);
  const double share = std::min(own.to_device_bytes_per_s / kind.best.to_device_bytes_per_s,
                                own.from_device_bytes_per_s / kind.best.from_device_bytes_per_s);
  if (share >= least_of_host_link) return;
  add_shortfall(
      entry, "slow_host_link", 1 - share,
      fmt::format("{:.3g} GB/s from its host and {:.3g} back, against the {:.3g} and {:.3g} of {}",
                  own.to_device_bytes_per_s / 1e9, own.from_device_bytes_per_s / 1e9,
                  kind.best.to_device_bytes_per_s / 1e9, kind.best.from_device_bytes_per_s / 1e9, source),
      "Check each PCIe link above it with lspci -vv, and bind its rank to the nearest socket");
}

// A GPU that has fallen off the bus is in no list, so its rank takes another rank's. Only hosts that give as
// many ranks a GPU each show that it is missing.
void find_lost_gpus(Json& devices) {
  struct Host {
    std::set<std::string> gpus;
    std::vector<Json*> spare_ranks;

    [[nodiscard]] std::size_t ranks() const { return gpus.size() + spare_ranks.size(); }
  };
  std::map<std::string, Host> hosts;
  for (Json& entry : devices) {
    if (!is_so(entry, "is_gpu")) continue;
    Host& host = hosts[entry["host"]];
    const std::string id = entry["device_id"];
    if (!host.gpus.insert(id.empty() ? entry["device_index"].dump() : id).second)
      host.spare_ranks.push_back(&entry);
  }
  std::set<std::size_t> full_sizes;
  for (const auto& [name, host] : hosts) {
    if (host.spare_ranks.empty()) full_sizes.insert(host.ranks());
  }
  for (const auto& [name, host] : hosts) {
    if (!full_sizes.contains(host.ranks())) continue;
    for (Json* entry : host.spare_ranks) {
      add_finding(
          *entry, "no_device", 1,
          fmt::format("its host shows {} where others show {}, so it took another rank's",
                      counted(host.gpus.size(), "GPU"), host.ranks()),
          "Look for the missing GPU with lspci and in the host's dmesg. The one named here is not it");
    }
  }
}

void give_verdict(Json& entry) {
  auto& findings = entry["findings"].get_ref<Json::array_t&>();
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Json& a, const Json& b) { return weight_of(a) < weight_of(b); });
  const Weight weight = findings.empty() ? Weight::is_a_note : weight_of(findings.front());
  entry["verdict"] = weight == Weight::fails ? "fail" : weight == Weight::is_a_note ? "pass" : "not tested";
  if (weight != Weight::is_a_note) entry["cause"] = findings.front()["cause"];
}

Json speed_json(const std::optional<LinkSpeed>& speed) {
  return speed ? Json{{"latency_s", speed->latency_s}, {"bytes_per_s", speed->bytes_per_s}} : Json();
}

Json link_finding_json(const LinkFinding& finding, const LinkSurvey& survey) {
  constexpr std::array causes = {"slow_node", "slow_node_link", "slow_network"};
  const LinkSpeed& standard = survey.judgement.standard.value();
  const double share = std::min(finding.speed.bytes_per_s / standard.bytes_per_s,
                                standard.latency_s / finding.speed.latency_s);
  const LinkAdvice advice = advice_on(finding, survey);
  Json json = finding_json(causes.at(static_cast<std::size_t>(finding.kind)), std::max(0.0, 1 - share),
                           advice.evidence, advice.next_step);
  for (const int node : finding.nodes) json["hosts"].push_back(survey.hosts.at(node));
  json.update(speed_json(finding.speed));
  return json;
}

}  // namespace

void judge_devices(Json& devices, const Baseline& baseline) {
  find_lost_gpus(devices);
  std::map<std::string, Kind> kinds;
  for (const auto& [name, best] : baseline.kinds)
    kinds[name] = {best, 1, best.to_device_bytes_per_s > 0 ? 1 : 0, false};
  bool expects_gpu = false;
  for (const Json& entry : devices) {
    Kind& kind = kinds[entry["kind"]];
    kind.best.raise_to(figures_of(entry));
    kind.rates += entry["mcells_per_s"].is_null() ? 0 : 1;
    kind.host_links += entry["host_link"].is_null() ? 0 : 1;
    kind.has_run = kind.has_run || entry["cells"] > 0;
    expects_gpu = expects_gpu || (is_so(entry, "is_default") && entry["backend"] != "cpu");
  }
  for (Json& entry : devices) {
    const std::string name = entry["kind"];
    const Kind& kind = kinds[name];
    Json& findings = entry["findings"];
    // What keeps all devices of a kind from running is no fault of one.
    for (Json& finding : findings) {
      if (finding["cause"] == "unusable" && !kind.has_run) finding["cause"] = "cannot_run";
    }
    if (expects_gpu && is_so(entry, "is_default") && entry["backend"] == "cpu") {
      add_finding(
          entry, "no_device", 1, "it found only a CPU, where other ranks found a GPU",
          "See what `hydro devices` says on that host. If it has no GPU, give its ranks --backend cpu");
    }
    entry["disturbed"] = std::any_of(findings.begin(), findings.end(), is_note);
    const auto earlier = baseline.kinds.find(name);
    const bool has_baseline = earlier != baseline.kinds.end();
    const auto source = [&](double Standard::*figure) {
      return has_baseline && earlier->second.*figure == kind.best.*figure ? "the baseline"
                                                                          : "the best of its kind";
    };
    judge_rate(entry, kind, source(&Standard::mcells_per_s));
    judge_host_link(entry, kind, source(&Standard::to_device_bytes_per_s));
    if (!baseline.path.empty() && !has_baseline && entry["cells"] > 0) {
      add_finding(entry, "no_baseline", 1,
                  fmt::format("{} has no device of its kind ({}) that passed", baseline.path, name),
                  "Give a baseline of this kind of device, or none");
    }
    give_verdict(entry);
  }
}

Json links_json(const std::optional<LinkSurvey>& survey) {
  const LinkSurvey& all = survey.value_or(LinkSurvey{});
  const LinkJudgement& judgement = all.judgement;
  Json pairs = Json::array();
  for (const auto& [nodes, speed] : all.links) {
    pairs.push_back({{"hosts", Json::array({all.hosts.at(nodes.first), all.hosts.at(nodes.second)})}});
    pairs.back().update(speed_json(speed));
  }
  Json findings = Json::array();
  for (const LinkFinding& finding : judgement.findings) findings.push_back(link_finding_json(finding, all));
  const std::string reason = !survey             ? "the job was cut short first"
                             : all.links.empty() ? "there is only one node"
                             : !judgement.standard
                                 ? "one link can only be held against a --baseline of two nodes or more"
                                 : fmt::format("{} in {}", counted(std::ssize(findings), "fault"),
                                               counted(std::ssize(pairs), "link"));
  return {{"verdict", !judgement.standard ? "not tested"
                      : findings.empty()  ? "pass"
                                          : "fail"},
          {"reason", reason},
          {"usual", speed_json(judgement.usual)},
          {"standard", speed_json(judgement.standard)},
          {"pairs", pairs},
          {"findings", findings}};
}

}  // namespace hydro::screen
