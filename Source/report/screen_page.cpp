#include "report/screen_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/charts.hpp"
#include "report/html.hpp"
#include "report/screen_tables.hpp"
#include "report/wording.hpp"

namespace hydro::report {
namespace {

// With more, the names would push the failures off the first screens.
constexpr std::size_t most_named_hosts = 200;
// A browser takes long over more. The others have their rows in the table.
constexpr std::size_t most_cards = 1000;

using Devices = std::vector<const ScreenedDevice*>;

const char* style_of(Outcome outcome) {
  return outcome == Outcome::pass ? "good" : outcome == Outcome::fail ? "bad" : "doubtful";
}

std::string anchor(std::size_t number, const ScreenedDevice& device) {
  return fmt::format("screen-{}-rank-{}", number, device.rank);
}

// The sign says what the colour does, for a reader who cannot tell red from green.
std::string map_cell(std::size_t number, const ScreenedDevice& device, bool has_card) {
  const std::string hint =
      escape_html(fmt::format("{}: {}{}", device.place(), name_of(device.outcome),
                              device.findings.empty() ? "" : ", " + cause_text(device.cause())));
  const char* sign = device.outcome == Outcome::pass ? "" : device.outcome == Outcome::fail ? "×" : "?";
  return fmt::format(R"(<a class="{}" title="{}"{}>{}</a>)", style_of(device.outcome), hint,
                     has_card ? fmt::format(R"( href="#{}")", anchor(number, device)) : "", sign);
}

// In a large screen only the worst devices have kept their series.
Devices carded_devices(const Screen& screen) {
  Devices devices = screen.not_passed();
  if (devices.size() <= most_cards) return devices;
  std::stable_partition(devices.begin(), devices.end(),
                        [](const auto* device) { return !device->rates.empty() || !device->rate; });
  devices.resize(most_cards);
  return devices;
}

std::string map_of(const Screen& screen, std::size_t number, const Devices& carded) {
  const std::set has_card(carded.begin(), carded.end());
  std::vector<std::string> hosts;  // in the order of their ranks
  std::map<std::string, std::string> cells;
  for (const ScreenedDevice& device : screen.devices) {
    if (!cells.contains(device.host)) hosts.push_back(device.host);
    cells[device.host] += map_cell(number, device, has_card.contains(&device));
  }
  const bool is_dense = hosts.size() > most_named_hosts;
  std::string html = fmt::format(R"(<div class="map{}">)", is_dense ? " dense" : "");
  for (const std::string& host : hosts)
    html += fmt::format("<div>{}{}</div>\n", is_dense ? "" : "<span>" + escape_html(host) + "</span>",
                        cells[host]);
  return html + R"(</div><ul class="legend">)" +
         legend_item("passed", fmt::format("{} passed", screen.count(Outcome::pass))) +
         legend_item("slow", fmt::format("× {} failed", screen.count(Outcome::fail))) +
         legend_item("c9", fmt::format("? {} not tested", screen.count(Outcome::not_tested))) + "</ul>" +
         html_facts({{"hosts to exclude", fmt::format("{}", fmt::join(screen.bad_hosts, ","))}});
}

std::string findings_list(const std::vector<Finding>& findings) {
  std::string html;
  for (const Finding& finding : findings) {
    html += fmt::format("<p class=\"finding\"><b>{}:</b> {}<br><span>{}</span></p>\n",
                        escape_html(cause_text(finding.cause)), escape_html(finding.evidence),
                        escape_html(finding.next_step));
  }
  return html;
}

std::string over_time(const std::vector<Sample>& samples, const char* title, std::size_t colour,
                      const std::optional<double>& mark = {}, const char* mark_name = "") {
  if (samples.empty()) return "";
  std::vector<Curve> curves = {{"", {}, colour}};
  // One sample makes no line.
  for (const Sample& sample : samples)
    curves[0].points.push_back({sample.time_s, sample.value, 0, samples.size() == 1 ? title : ""});
  if (mark)
    curves.push_back(
        {mark_name, {{0, *mark, 0, ""}, {samples.back().time_s, *mark, 0, ""}}, Curve::grey, true});
  return "<div>" + line_chart(curves, {"seconds"}, {title}) + "</div>";
}

std::string drivers_of(const ScreenedDevice& device) {
  return device.driver + (device.kernel_driver.empty() ? "" : ", driver " + device.kernel_driver);
}

std::string card(std::size_t number, const ScreenedDevice& device) {
  const auto or_unknown = [](const std::string& text) { return text.empty() ? "not known" : text; };
  const std::string facts = html_facts(
      {{"device", device.name},
       {"UUID", or_unknown(device.uuid)},
       {"serial number", or_unknown(device.serial)},
       {"PCI address", or_unknown(device.pci_address)},
       {"PCIe link", device.link},
       {"MC/s", device.rate
                    ? rate_text(*device.rate) +
                          (device.standard_rate ? ", against " + rate_text(*device.standard_rate) : "")
                    : ""},
       {"errors", fmt::format("{}, {}", counted(device.wrong_cells, "wrong cell"),
                              counted(device.device_errors, "failed call"))},
       {"driver", drivers_of(device)},
       {"Linux", device.kernel}});
  const std::string plots =
      over_time(device.rates, "rate, MC/s", 0, device.standard_rate, "the best of its kind") +
      over_time(device.clocks, "clock, MHz", 3, device.highest_clock_mhz, "its highest clock") +
      over_time(device.temperatures, "temperature, °C", 1);
  return fmt::format(
      "<article id=\"{}\" class=\"{}\"><h3>{}: {}</h3><div class=\"pair\"><div>{}</div>{}</div>"
      "<div class=\"three\">{}</div></article>\n",
      anchor(number, device), style_of(device.outcome), escape_html(device.place()),
      device.outcome == Outcome::fail ? "failed" : "not tested", findings_list(device.findings), facts,
      plots);
}

std::string devices_of(const Screen& screen) {
  const Devices devices = listed_devices(screen);
  std::vector<std::string> styles;
  styles.reserve(devices.size());
  for (const ScreenedDevice* device : devices) styles.emplace_back(style_of(device->outcome));
  return html_table(devices_table(devices), styles);
}

// Each text that occurs, with its number of devices where there are several.
std::string tally(const Screen& screen, const std::function<std::string(const ScreenedDevice&)>& text_of) {
  std::map<std::string, std::size_t> counts;
  for (const ScreenedDevice& device : screen.devices) ++counts[text_of(device)];
  counts.erase("");
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [text, count] : counts)
    parts.push_back(counts.size() == 1 ? text : fmt::format("{} ({})", text, counted(count, "device")));
  return fmt::format("{}", fmt::join(parts, "; "));
}

std::string unread_of(const Screen& screen) {
  std::map<std::string, std::pair<std::size_t, const ScreenedDevice*>> found;
  for (const ScreenedDevice& device : screen.devices) {
    for (const std::string& unread : device.unread)
      ++found.try_emplace(unread, 0, &device).first->second.first;
  }
  Table table{{{"reading"}, {"devices", true}, {"the first"}}, {}};
  for (const auto& [unread, where] : found)
    table.rows.push_back({unread, std::to_string(where.first), where.second->place()});
  return html_table(table);
}

std::string recipe(const Entry& entry) {
  const Screen& screen = *entry.screen;
  const Software& software = entry.software;
  return html_facts({{"command", screen.command},
                     {"job", fmt::format("{} on {}, for {:g} s", counted(screen.devices.size(), "device"),
                                         counted(entry.hosts, "host"), screen.seconds)},
                     {"memory", shown("at least {:.1f}% of each device's", screen.least_memory_share(), 100)},
                     {"baseline", screen.baseline},
                     {"date", entry.date},
                     {"devices", tally(screen, &ScreenedDevice::name)},
                     {"driver", tally(screen, drivers_of)},
                     {"Linux", tally(screen, &ScreenedDevice::kernel)},
                     {"MPI", software.mpi},
                     {"Hydro", software.hydro},
                     {"compiler", software.compiler},
                     {"flags", software.flags},
                     {"GPU flags", software.gpu_flags}});
}

}  // namespace

std::string screen_sections(const Entry& entry, std::size_t number) {
  const Screen& screen = *entry.screen;
  const Devices carded = carded_devices(screen);
  std::string cards;
  for (const ScreenedDevice* device : carded) cards += card(number, *device);
  std::string html =
      section("Hosts and devices",
              escape_html(entry.name) +
                  ": a square for each device, and a group for each host. Point at one for its name, or "
                  "follow one that did not pass to its evidence.",
              map_of(screen, number, carded));
  html += section(
      "Devices",
      "Each ran the same physics on its own, with every cell checked. MC/s is millions of cell updates a "
      "second. A large screen lists only those that did not pass.",
      devices_of(screen));
  if (entry.hosts > 1 || screen.links == Outcome::fail)
    html += section(
        "Links between the nodes", "",
        html_facts({{name_of(screen.links), screen.links_in_words}}) + findings_list(screen.link_findings));
  html += section(
      "Evidence",
      fmt::format("The devices that did not pass, up to {}, with the cause and the next step.", most_cards),
      cards);
  html += section("Not read", "These could not be read, so no pass covers them.", unread_of(screen));
  return html + section("To repeat it", "On several hosts, start the command with a rank for each device.",
                        recipe(entry));
}

}  // namespace hydro::report
