#include "report/screen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "report/wording.hpp"

namespace hydro::report {
namespace {

// `hydro screen` fails a device well before it falls to these shares: of the best rate of its kind, and of
// its default power limit.
constexpr double least_share_of_standard = 0.88;
constexpr double least_share_of_virtual_standard = 0.78;
constexpr double least_share_of_power = 0.98;

Outcome read_outcome(const Document& object) {
  const std::string word = text(object, "verdict");
  for (const Outcome outcome : {Outcome::fail, Outcome::not_tested, Outcome::pass}) {
    if (word == name_of(outcome)) return outcome;
  }
  throw Damaged("verdict");
}

std::vector<Finding> read_findings(const Document& object) {
  std::vector<Finding> findings;
  for (const Document& finding : list(object, "findings"))
    findings.push_back({text(finding, "cause"), text(finding, "evidence"), text(finding, "next_step")});
  return findings;
}

// Without the samples that could not be read.
std::vector<Sample> read_series(const Document& series, const char* key) {
  if (series.is_null()) return {};
  const std::vector<double> times = numbers(series, "time_s", 0);
  const Document& values = list(series, key);
  if (values.size() != times.size()) throw Damaged(key);
  std::vector<Sample> samples;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (values[i].is_null()) continue;
    if (!values[i].is_number() || std::abs(values[i].get<double>()) > huge) throw Damaged(key);
    samples.push_back({times[i], values[i].get<double>()});
  }
  return samples;
}

std::string link_text(const Document& link, const char* generation, const char* width) {
  if (member(link, width).is_null()) return "";
  const std::string lanes = fmt::format("x{}", count(link, width));
  return member(link, generation).is_null() ? lanes : fmt::format("{} {}", count(link, generation), lanes);
}

void read_sensors(const Document& readings, ScreenedDevice& device) {
  device.kernel_driver = text_or(readings, "driver", "");
  device.watts = number_if_any(member(readings, "power_w"), "mean", 0);
  device.clock_mhz = number_if_any(member(readings, "clock_mhz"), "mean", 0);
  device.highest_clock_mhz = number_if_any(readings, "highest_clock_mhz", 0);
  device.hottest_c = number_if_any(member(readings, "temperature_c"), "max", -huge);
  device.clocks = read_series(member(readings, "series"), "clock_mhz");
  device.temperatures = read_series(member(readings, "series"), "temperature_c");
  device.link = link_text(member(readings, "link"), "generation", "width");
  const std::string best = link_text(member(readings, "link"), "slot_generation", "slot_width");
  if (!device.link.empty() && !best.empty() && best != device.link) device.link += " of " + best;
}

// What in a device's own record is at odds with a pass. Null if nothing is.
const char* contradiction(const Document& record, const ScreenedDevice& device, double seconds,
                          double standard) {
  const Document& readings = member(record, "readings");
  const auto is_fault = [](const Finding& finding) { return !is_disturbance(finding.cause); };
  const auto reading = [&](const char* group, const char* key) {
    return number_if_any(member(readings, group), key, 0);
  };
  const auto is_seen = [&](const char* group, const char* key) { return reading(group, key) > 0; };
  const auto is_below_slot = [&](const char* key, const char* best) {
    return is_seen("link", key) && reading("link", key) < reading("link", best);
  };
  if (device.wrong_cells > 0) return "wrong cells";
  if (device.device_errors > 0) return "calls that failed";
  if (std::any_of(device.findings.begin(), device.findings.end(), is_fault)) return "a finding";
  if (is_seen("new_ecc_errors", "uncorrected")) return "uncorrected ECC errors";
  if (is_seen("clock_reasons", "thermal") || is_seen("clock_reasons", "power_brake")) return "throttling";
  if (is_below_slot("width", "slot_width") || is_below_slot("generation", "slot_generation"))
    return "a PCIe link below what its slot allows";
  if (reading("power_limit_w", "min").value_or(huge) <
      least_share_of_power * number_if_any(readings, "default_power_limit_w", 0).value_or(0))
    return "a lowered power limit";
  if (!device.rate || count(record, "steps") == 0) return "no checked step";
  if (number(record, "seconds", 0) < seconds / 2) return "under half of the time under load";
  // Only a GPU has a link to its host.
  const bool is_virtual =
      member(record, "virtual_cpu") == true && device.link.empty() && member(record, "host_link").is_null();
  if (number_if_any(record, "quick_mcells_per_s", 0).value_or(0) <
      (is_virtual ? least_share_of_virtual_standard : least_share_of_standard) * standard)
    return "a rate far below the best of its kind";
  return nullptr;
}

ScreenedDevice read_device(const Document& record) {
  ScreenedDevice device;
  device.rank = count(record, "rank");
  device.host = text(record, "host");
  device.backend = text(record, "backend");
  device.index = count(record, "device_index");
  device.name = text(record, "device");
  device.id = text(record, "device_id");
  device.uuid = text_or(record, "uuid", "");
  device.serial = text_or(record, "serial", "");
  device.pci_address = text_or(record, "pci_address", "");
  device.driver = text(record, "driver");
  device.kernel = text(record, "kernel");
  device.outcome = read_outcome(record);
  device.findings = read_findings(record);
  for (const Document& unread : list(record, "unread"))
    device.unread.push_back(fmt::format("{}: {}", text(unread, "reading"), text(unread, "why")));
  device.wrong_cells = count(record, "wrong_cells");
  device.device_errors = count(record, "device_errors");
  device.rate = number_if_any(record, "mcells_per_s", 0);
  device.standard_rate = number_if_any(record, "standard_mcells_per_s");
  device.share_of_standard = number_if_any(record, "share_of_standard", 0);
  if (!device.share_of_standard && device.rate && device.standard_rate)
    device.share_of_standard = *device.rate / *device.standard_rate;
  device.memory_share = number_if_any(member(record, "coverage"), "memory_share", 0);
  device.rates = read_series(member(record, "series"), "mcells_per_s");
  read_sensors(member(record, "readings"), device);
  return device;
}

std::vector<ScreenedDevice> read_devices(const Document& records, double seconds) {
  std::vector<ScreenedDevice> devices;
  std::map<std::string, double> best;
  for (const Document& record : records) {
    const ScreenedDevice& device = devices.emplace_back(read_device(record));
    double& rate = best[text(record, "kind")];
    rate = std::max(rate, device.rate.value_or(0));
  }
  for (std::size_t i = 0; i < devices.size(); ++i) {
    ScreenedDevice& device = devices[i];
    if (device.outcome != Outcome::pass) continue;
    const double standard = std::max(device.standard_rate.value_or(0), best[text(records[i], "kind")]);
    const char* fact = contradiction(records[i], device, seconds, standard);
    if (fact == nullptr) continue;
    device.outcome = Outcome::fail;
    device.findings.insert(
        device.findings.begin(),
        {"edited", fmt::format("it is marked as passed, but records {}", fact), "Run the screen again."});
  }
  return devices;
}

void read_links(const Document& links, Screen& screen) {
  screen.link_findings = read_findings(links);
  screen.links = screen.link_findings.empty() ? read_outcome(links) : Outcome::fail;
  screen.links_in_words = text(links, "reason");
  if (const Document& usual = member(links, "usual"); !usual.is_null()) {
    screen.links_in_words +=
        fmt::format(". The best quarter of the links reach {:.3g} GB/s, with a latency of {:.3g} µs",
                    number(usual, "bytes_per_s", 0) / 1e9, number(usual, "latency_s", 0) * 1e6);
  }
}

std::vector<std::string> texts(const Document& object, const char* key) {
  std::vector<std::string> all;
  for (const Document& word : list(object, key)) {
    if (!word.is_string()) throw Damaged(key);
    all.push_back(word.get<std::string>());
  }
  return all;
}

std::string command_of(const Document& result) {
  std::vector<std::string> words = texts(result, "command");
  std::transform(words.begin(), words.end(), words.begin(), shell_word);
  return fmt::format("{}", fmt::join(words, " "));
}

// For the row that a screen has among other results.
void describe_job(const Document& result, const Screen& screen, Entry& entry) {
  std::set<std::string> names;
  std::set<std::string> hosts;
  std::set<std::string> drivers;
  std::set<std::string> ids;
  for (const ScreenedDevice& device : screen.devices) {
    entry.ranks.push_back({device.host, device.name});
    hosts.insert(device.host);
    if (!device.name.empty()) names.insert(device.name);
    if (!device.driver.empty()) drivers.insert(device.driver);
  }
  for (const Document& record : result["devices"]) ids.insert(device_id_of(record));
  entry.device = fmt::format("{}", fmt::join(names, " + "));
  entry.software.driver = fmt::format("{}", fmt::join(drivers, " + "));
  entry.device_ids.assign(ids.begin(), ids.end());
  entry.hosts = hosts.size();
}

// What a list of passes does not show.
void find_gaps(const Document& result, const Screen& screen, Entry& entry) {
  using Kind = Doubt::Kind;
  const Document& summary = result["screen"];
  const auto is_counted = [&](const char* key, Outcome outcome) {
    const auto has_it = [&](const Document& record) { return read_outcome(record) == outcome; };
    return count(summary, key) == std::count_if(result["devices"].begin(), result["devices"].end(), has_it);
  };
  bool is_whole = is_counted("passed", Outcome::pass) && is_counted("failed", Outcome::fail) &&
                  is_counted("not_tested", Outcome::not_tested);
  std::set<std::string> gpus;
  std::size_t repeated = 0;
  for (std::size_t i = 0; i < screen.devices.size(); ++i) {
    const ScreenedDevice& device = screen.devices[i];
    is_whole = is_whole && device.rank == static_cast<std::int64_t>(i);
    if (device.outcome == Outcome::pass && device.backend != "cpu" && !device.id.empty())
      repeated += gpus.insert(device_id_of(result["devices"][i])).second ? 0 : 1;
  }
  if (!is_whole) entry.doubts.push_back({Kind::edited, "edited: its devices are not those that it counts"});
  if (repeated > 0)
    entry.doubts.push_back(
        {Kind::copy, fmt::format("{} tested another rank's device", counted(repeated, "rank"))});
  if (const Document& left = list(summary, "left_out"); !left.empty()) {
    entry.doubts.push_back(
        {Kind::incomplete,
         fmt::format("{} had no rank, first on {}", counted(left.size(), "device"), text(left[0], "host"))});
  }
  if (screen.links == Outcome::not_tested && entry.hosts > 1)
    entry.doubts.push_back({Kind::incomplete, "the links were not tested: " + screen.links_in_words});
}

void conclude(const Document& result, const Screen& screen, Entry& entry) {
  const std::size_t failed = screen.count(Outcome::fail);
  const std::size_t not_tested = screen.count(Outcome::not_tested);
  const bool has_failed = failed > 0 || screen.links == Outcome::fail;
  entry.is_verified = truth(result, "verified") && entry.status == "ok" && !has_failed && not_tested == 0;
  // Otherwise only the file knows why it did not end well.
  if (!has_failed && (entry.has_failed() || (not_tested == 0 && entry.is_stopped()))) return;
  entry.status = has_failed ? "failed" : not_tested > 0 ? "stopped" : "ok";
  entry.reason =
      fmt::format("of {} on {}, ", counted(screen.devices.size(), "device"), counted(entry.hosts, "host"));
  entry.reason += failed > 0       ? fmt::format("{} failed", failed)
                  : not_tested > 0 ? fmt::format("{} passed", screen.count(Outcome::pass))
                                   : "all passed";
  if (not_tested > 0)
    entry.reason += fmt::format(" and {} {} not tested", not_tested, not_tested == 1 ? "was" : "were");
  if (screen.links == Outcome::fail) entry.reason += "; the links have a fault";
}

}  // namespace

const char* name_of(Outcome outcome) {
  return outcome == Outcome::pass ? "pass" : outcome == Outcome::fail ? "fail" : "not tested";
}

std::string ScreenedDevice::place() const {
  return fmt::format("{}, rank {}{}", host, rank,
                     backend.empty() ? "" : fmt::format(" ({} {})", backend, index));
}

std::size_t Screen::count(Outcome outcome) const {
  return std::count_if(devices.begin(), devices.end(),
                       [&](const auto& device) { return device.outcome == outcome; });
}

std::optional<double> Screen::least_memory_share() const {
  std::optional<double> least;
  for (const ScreenedDevice& device : devices) {
    if (device.memory_share) least = std::min(least.value_or(huge), *device.memory_share);
  }
  return least;
}

std::vector<const ScreenedDevice*> Screen::not_passed() const {
  std::vector<const ScreenedDevice*> found;
  for (const Outcome outcome : {Outcome::fail, Outcome::not_tested}) {
    for (const ScreenedDevice& device : devices) {
      if (device.outcome == outcome) found.push_back(&device);
    }
  }
  return found;
}

void read_screen(const Document& result, Entry& entry) {
  Screen screen;
  const Document& summary = member(result, "screen");
  screen.seconds = number(summary, "seconds", 0);
  screen.baseline = text_or(summary, "baseline", "");
  screen.bad_hosts = texts(summary, "bad_hosts");
  screen.command = command_of(result);
  screen.devices = read_devices(list(result, "devices"), screen.seconds);
  if (screen.devices.empty()) throw Damaged("devices");
  read_links(member(result, "links"), screen);
  describe_job(result, screen, entry);
  find_gaps(result, screen, entry);
  conclude(result, screen, entry);
  entry.screen = std::make_shared<const Screen>(std::move(screen));
}

}  // namespace hydro::report
