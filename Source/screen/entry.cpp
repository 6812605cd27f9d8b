#include "screen/entry.hpp"

#include <algorithm>

namespace hydro::screen {

Json blank_entry(const RankInfo& rank) {
  return {{"rank", 0},
          {"host", rank.host},
          {"verdict", nullptr},
          {"cause", nullptr},
          {"wrong_cells", 0},
          {"device_errors", 0},
          {"disturbed", false},
          {"device", rank.device},
          {"device_id", rank.device_id},
          {"backend", rank.backend},
          {"device_index", rank.device_index},
          {"driver", rank.driver},
          {"kernel", ""},
          {"threads", rank.threads},
          {"virtual_cpu", false},
          {"uuid", nullptr},
          {"serial", nullptr},
          {"pci_address", nullptr},
          {"kind", ""},
          {"cells", 0},
          {"steps", 0},
          {"seconds", 0},
          {"mcells_per_s", nullptr},
          {"quick_mcells_per_s", nullptr},
          {"standard_mcells_per_s", nullptr},
          {"share_of_standard", nullptr},
          {"series", {{"time_s", Json::array()}, {"mcells_per_s", Json::array()}}},
          {"coverage", nullptr},
          {"host_link", nullptr},
          {"readings", nullptr},
          {"findings", Json::array()},
          {"unread", Json::array()}};
}

Json finding_json(std::string_view cause, double size, const std::string& evidence,
                  std::string_view next_step) {
  return {{"cause", cause}, {"size", size}, {"evidence", evidence}, {"next_step", next_step}};
}

void add_finding(Json& entry, std::string_view cause, double size, const std::string& evidence,
                 std::string_view next_step) {
  entry["findings"].push_back(finding_json(cause, size, evidence, next_step));
}

bool has_finding(const Json& entry, std::string_view cause) {
  const Json& findings = entry["findings"];
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Json& finding) { return finding["cause"].get<std::string>() == cause; });
}

void add_unread(Json& entry, std::string_view reading, std::string_view why) {
  entry["unread"].push_back({{"reading", reading}, {"why", why}});
}

std::string entry_in_words(const Json& entry) {
  const auto text = [&](const char* key) { return entry[key].get<std::string>(); };
  std::string place = fmt::format("rank {} on {}", entry["rank"].get<int>(), text("host"));
  if (text("device").empty()) return place;
  return fmt::format("{} ({} {}: {}{}{})", place, text("backend"), entry["device_index"].get<int>(),
                     text("device"), text("device_id").empty() ? "" : ", ", text("device_id"));
}

}  // namespace hydro::screen
