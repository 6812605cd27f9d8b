#include "report/screen_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/wording.hpp"

namespace hydro::report {
namespace {

constexpr std::size_t most_listed_in_full = 64;

std::string evidence_of(const ScreenedDevice& device) {
  return device.findings.empty() ? "" : device.findings.front().evidence;
}

}  // namespace

std::string cause_text(std::string cause) {
  std::replace(cause.begin(), cause.end(), '_', ' ');
  return cause;
}

std::vector<const ScreenedDevice*> listed_devices(const Screen& screen) {
  std::vector<const ScreenedDevice*> devices = screen.not_passed();
  if (screen.devices.size() > most_listed_in_full) return devices;
  for (const ScreenedDevice& device : screen.devices) {
    if (device.outcome == Outcome::pass) devices.push_back(&device);
  }
  return devices;
}

Table devices_table(const std::vector<const ScreenedDevice*>& devices) {
  Table table{{}, {devices.size(), std::vector<std::string>()}};
  const auto add = [&](const char* heading, bool is_number,
                       const std::function<std::string(const ScreenedDevice&)>& cell) {
    add_column(table, heading, is_number, [&](auto i) { return cell(*devices[i]); });
  };
  add("host", false, &ScreenedDevice::host);
  add("rank", true, [](const auto& device) { return std::to_string(device.rank); });
  add("device", false, &ScreenedDevice::name);
  add("check", false,
      [](const auto& device) { return device.outcome == Outcome::fail ? "FAIL" : name_of(device.outcome); });
  add("cause", false, [](const auto& device) { return cause_text(device.cause()); });
  add("MC/s", true, [](const auto& device) { return device.rate ? rate_text(*device.rate) : ""; });
  add("of best", true, [](const auto& device) { return shown("{:.1f}%", device.share_of_standard, 100); });
  add("W", true, [](const auto& device) { return shown("{:.0f}", device.watts); });
  add("MHz", true, [](const auto& device) { return shown("{:.0f}", device.clock_mhz); });
  add("max C", true, [](const auto& device) { return shown("{:.0f}", device.hottest_c); });
  add("PCIe", false, &ScreenedDevice::link);
  add("PCI address", false, &ScreenedDevice::pci_address);
  add("serial", false, &ScreenedDevice::serial);
  add("UUID", false, &ScreenedDevice::uuid);
  return without_empty_columns(std::move(table));
}

Table devices_data_table(const std::vector<Entry>& entries) {
  std::vector<std::pair<const Entry*, const ScreenedDevice*>> rows;
  for (const Entry& entry : entries) {
    for (const ScreenedDevice& device : entry.screen->devices) rows.emplace_back(&entry, &device);
  }
  Table table{{}, {rows.size(), std::vector<std::string>()}};
  const auto add = [&](const char* heading, const std::function<std::string(const ScreenedDevice&)>& cell) {
    add_column(table, heading, false, [&](auto i) { return cell(*rows[i].second); });
  };
  add_column(table, "result", false, [&](auto i) { return rows[i].first->name; });
  add_column(table, "status", false, [&](auto i) { return rows[i].first->status; });
  add_column(table, "check", false, [&](auto i) { return check_text(*rows[i].first); });
  add_column(table, "links", false, [&](auto i) { return name_of(rows[i].first->screen->links); });
  add("host", &ScreenedDevice::host);
  add("rank", [](const auto& device) { return std::to_string(device.rank); });
  add("verdict", [](const auto& device) { return name_of(device.outcome); });
  add("cause", &ScreenedDevice::cause);
  add("backend", &ScreenedDevice::backend);
  add("device", &ScreenedDevice::name);
  add("device_id", &ScreenedDevice::id);
  add("uuid", &ScreenedDevice::uuid);
  add("serial", &ScreenedDevice::serial);
  add("pci_address", &ScreenedDevice::pci_address);
  add("wrong_cells", [](const auto& device) { return std::to_string(device.wrong_cells); });
  add("device_errors", [](const auto& device) { return std::to_string(device.device_errors); });
  add("mcells_per_s", [](const auto& device) { return shown("{}", device.rate); });
  add("standard_mcells_per_s", [](const auto& device) { return shown("{}", device.standard_rate); });
  add("memory_share", [](const auto& device) { return shown("{}", device.memory_share); });
  add("watts", [](const auto& device) { return shown("{}", device.watts); });
  add("clock_mhz", [](const auto& device) { return shown("{}", device.clock_mhz); });
  add("max_temperature_c", [](const auto& device) { return shown("{}", device.hottest_c); });
  add("pcie", &ScreenedDevice::link);
  add("driver", &ScreenedDevice::driver);
  add("kernel", &ScreenedDevice::kernel);
  add("evidence", evidence_of);
  add("next_step",
      [](const auto& device) { return device.findings.empty() ? "" : device.findings[0].next_step; });
  return table;
}

std::vector<std::string> screen_findings(const Screen& screen) {
  std::vector<std::string> lines;
  for (const ScreenedDevice* device : screen.not_passed()) {
    lines.push_back(fmt::format("{} {}: {}", device->place(),
                                device->outcome == Outcome::fail ? "failed" : "was not tested",
                                device->findings.empty() ? "no cause is given" : evidence_of(*device)));
  }
  std::vector<std::string> links;
  links.reserve(screen.link_findings.size());
  for (const Finding& finding : screen.link_findings) links.push_back(finding.evidence);
  lines.insert(lines.begin() + static_cast<std::ptrdiff_t>(screen.count(Outcome::fail)), links.begin(),
               links.end());
  return lines;
}

}  // namespace hydro::report
