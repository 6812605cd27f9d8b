#include "telemetry/describe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "model/text.hpp"

namespace hydro::telemetry {
namespace {

using Json = nlohmann::ordered_json;

// Further digits would only lengthen the file.
Json rounded(const Number& value) { return value ? Json(std::round(100 * *value) / 100) : Json(); }

Json known(const std::string& text) { return text.empty() ? Json() : Json(text); }
Json known(int count) { return count == 0 ? Json() : Json(count); }

Json range_json(const Range& range) {
  if (range.count == 0) return {};
  return {{"min", rounded(range.least)}, {"mean", rounded(range.mean())}, {"max", rounded(range.most)}};
}

Json reasons_json(const Readings& readings) {
  constexpr std::array<const char*, reason_count> names = {"idle",    "power_cap",         "clock_setting",
                                                           "thermal", "hardware_slowdown", "power_brake"};
  Json json;
  for (std::size_t i = 0; i < names.size() && readings.samples_with_reasons > 0; ++i)
    json[names[i]] = readings.reasons[i];
  return json;
}

Json series_json(const std::vector<Point>& series) {
  const auto column = [&](auto Point::*member) {
    Json values = Json::array();
    for (const Point& point : series) values.push_back(rounded(point.*member));
    return values;
  };
  return {{"time_s", column(&Point::time_s)},
          {"power_w", column(&Point::power_w)},
          {"clock_mhz", column(&Point::clock_mhz)},
          {"temperature_c", column(&Point::temperature_c)}};
}

std::string link_in_words(const Link& link) {
  return fmt::format("PCIe {}x{}", link.generation > 0 ? fmt::format("{} ", link.generation) : "",
                     link.width);
}

}  // namespace

std::string in_words(const Readings& readings) {
  std::vector<std::string> parts;
  const auto add_mean = [&](const Range& range, const char* unit, const Number& limit) {
    if (range.count == 0) return;
    parts.push_back(
        fmt::format("{:.0f} {}{}", range.mean(), unit, limit ? fmt::format(" of {:.0f}", *limit) : ""));
  };
  add_mean(readings.power_w, "W", readings.power_limit_w.count > 0 ? readings.power_limit_w.least : Number());
  add_mean(readings.clock_mhz, "MHz", readings.identity.highest_clock_mhz);
  if (readings.temperature_c.count > 0)
    parts.push_back(fmt::format("up to {:.0f} C", readings.temperature_c.most));
  if (const Link link = readings.usual_link(); link.width > 0) {
    const Link slot = readings.identity.slot_link;
    const Link card = readings.identity.card_link;
    const bool is_slot_less = slot.width < card.width || slot.generation < card.generation;
    parts.push_back(link_in_words(link) + (is_slot_less ? " (the slot allows less than the card)" : ""));
  }
  if (const std::optional<EccErrors>& errors = readings.new_ecc_errors)
    parts.push_back(counted(errors->corrected + errors->uncorrected, "new ECC error"));
  return fmt::format("{}", fmt::join(parts, ", "));
}

Json json_of(const Readings& readings) {
  const Identity& identity = readings.identity;
  const Link link = readings.usual_link();
  const std::optional<EccErrors>& errors = readings.new_ecc_errors;
  const Range& others = readings.other_processes;
  return {{"source", known(identity.source)},
          {"uuid", known(identity.uuid)},
          {"serial", known(identity.serial)},
          {"pci_address", known(identity.pci_address)},
          {"driver", known(identity.driver)},
          {"samples", readings.samples},
          {"power_w", range_json(readings.power_w)},
          {"power_limit_w", range_json(readings.power_limit_w)},
          {"default_power_limit_w", rounded(identity.default_power_limit_w)},
          {"clock_mhz", range_json(readings.clock_mhz)},
          {"highest_clock_mhz", rounded(identity.highest_clock_mhz)},
          {"memory_clock_mhz", range_json(readings.memory_clock_mhz)},
          {"temperature_c", range_json(readings.temperature_c)},
          {"clock_reasons", reasons_json(readings)},
          {"new_ecc_errors",
           errors ? Json{{"corrected", errors->corrected}, {"uncorrected", errors->uncorrected}} : Json()},
          {"link",
           {{"width", known(link.width)},
            {"generation", known(link.generation)},
            {"slot_width", known(identity.slot_link.width)},
            {"slot_generation", known(identity.slot_link.generation)},
            {"card_width", known(identity.card_link.width)},
            {"card_generation", known(identity.card_link.generation)}}},
          {"other_processes", others.count > 0 ? Json(std::lround(others.most)) : Json()},
          {"joules", rounded(readings.joules())},
          {"series", series_json(readings.series)}};
}

Json json_of(const Finding& finding) {
  return {{"cause", name(finding.cause)},
          {"size", finding.size},
          {"evidence", finding.evidence},
          {"next_step", finding.next_step}};
}

Json json_of(const Unread& unread) { return {{"reading", name(unread.topic)}, {"why", unread.why}}; }

}  // namespace hydro::telemetry
