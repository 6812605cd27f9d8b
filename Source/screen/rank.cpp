#include "screen/rank.hpp"

#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "screen/load.hpp"
#include "system/memory.hpp"
#include "system/processor.hpp"
#include "telemetry/cores.hpp"
#include "telemetry/describe.hpp"
#include "telemetry/job.hpp"
#include "telemetry/monitor.hpp"

namespace hydro::screen {
namespace {

// What each rank may yet need beside its grid: the right answers, and a runtime with its compiler.
constexpr double reserve_bytes = 384 << 20;

// Linux only estimates what is available, and page tables take their part.
constexpr double most_of_host_memory = 0.95;

// The ranks on this rank's host. Each count includes the rank itself.
struct Neighbours {
  int on_host = 0;
  int on_host_memory = 0;
  int on_device = 0;
};

bool is_same_device(const RankInfo& rank, const Device& device) {
  // Under a batch system each rank may see its own GPU as number 0.
  return device.id.empty() ? rank.backend == device.backend && rank.device_index == device.index
                           : rank.device_id == device.id;
}

// Collective, so that no rank allocates before all have seen how much memory there is.
Neighbours count_neighbours(const Platform& platform) {
  const std::vector<std::string> uses =
      platform.world->gather_on_node(platform.device.uses_host_memory ? "host" : "own");
  const std::string host = host_name();
  const auto shares = [&](const RankInfo& rank) {
    return rank.host == host && is_same_device(rank, platform.device);
  };
  return {static_cast<int>(uses.size()), static_cast<int>(std::count(uses.begin(), uses.end(), "host")),
          static_cast<int>(std::count_if(platform.ranks.begin(), platform.ranks.end(), shares))};
}

double bytes_to_screen(const Device& device, const Neighbours& neighbours, double host_bytes,
                       double percent) {
  const double own = percent / 100 * device.memory_bytes / neighbours.on_device;
  if (!device.uses_host_memory) return own;
  const double safe = most_of_host_memory * host_bytes - neighbours.on_host * reserve_bytes;
  return std::min(own, std::min(percent / 100 * host_bytes, safe) / neighbours.on_host_memory);
}

// Ranks that draw on one memory also share its bandwidth.
std::string kind_of(const Device& device, int threads, const Neighbours& neighbours) {
  std::string kind = fmt::format("{} {}", device.backend, device.name);
  if (device.type == DeviceType::cpu) kind += ", " + counted(threads, "thread");
  if (device.uses_host_memory) kind += fmt::format(", {} a host", counted(neighbours.on_host_memory, "rank"));
  return kind;
}

// What only the judge needs is under "private".
Json first_entry(const Subject& subject, const Neighbours& neighbours, const telemetry::Identity& identity) {
  const Platform& platform = subject.platform;
  const RankInfo& own = platform.ranks.at(static_cast<std::size_t>(platform.world->rank()));
  Json entry = blank_entry(own);
  utsname system{};
  uname(&system);
  entry["kernel"] = system.release;
  entry["kind"] = kind_of(platform.device, own.threads, neighbours);
  entry["virtual_cpu"] = platform.device.type == DeviceType::cpu && cpu::is_virtual();
  const bool is_address = own.device_id.find(':') != std::string::npos;
  const auto set = [&](const char* key, const std::string& text, const std::string& otherwise) {
    if (!text.empty() || !otherwise.empty()) entry[key] = text.empty() ? otherwise : text;
  };
  set("uuid", identity.uuid, is_address ? "" : own.device_id);
  set("serial", identity.serial, "");
  set("pci_address", identity.pci_address, is_address ? own.device_id : "");
  const char* node = std::getenv("SLURMD_NODENAME");
  entry["private"] = {{"node", node == nullptr ? "" : node},
                      {"is_default", subject.is_default},
                      {"is_gpu", platform.device.type != DeviceType::cpu}};
  return entry;
}

Json left_out(const Subject& subject) {
  const std::string host = host_name();
  Json list = Json::array();
  for (const Device& device : subject.siblings) {
    const auto takes = [&](const RankInfo& rank) {
      return rank.host == host && is_same_device(rank, device);
    };
    if (std::any_of(subject.platform.ranks.begin(), subject.platform.ranks.end(), takes)) continue;
    list.push_back({{"host", host},
                    {"device", fmt::format("{} {}: {}", device.backend, device.index, device.name)},
                    {"device_id", device.id}});
  }
  return list;
}

void add_telemetry(const telemetry::Readings& readings, const telemetry::Judgement& cores, Json& entry) {
  telemetry::Judgement judgement = telemetry::judge(readings);
  judgement.append(cores);
  entry["readings"] = telemetry::json_of(readings);
  for (const telemetry::Finding& one : judgement.findings) entry["findings"].push_back(json_of(one));
  for (const telemetry::Unread& one : judgement.unread) entry["unread"].push_back(json_of(one));
}

}  // namespace

Json screen_device(const Subject& subject, const Settings& settings, Console& console,
                   const std::function<void(const Json&)>& introduce) {
  World& world = *subject.platform.world;
  const Device& device = subject.platform.device;
  const double host_bytes = available_memory();
  const Neighbours neighbours = count_neighbours(subject.platform);
  const bool has_device = subject.absence.empty();
  const int turns = static_cast<int>(world.max_of(device.uses_host_memory ? 0 : world.node_rank() + 1));
  telemetry::Monitor monitor(device, telemetry::processes_on_node(world));
  Json entry = first_entry(subject, neighbours, monitor.readings().identity);
  introduce(entry);
  entry["private"]["left_out"] = left_out(subject);
  const auto meet = [&] { suite::despite_loss([&] { world.barrier(); }); };

  Load load(device, subject.cpu, console);
  // In turn, since a node's devices may share a switch or a memory controller.
  for (int turn = 0; turn < turns; ++turn) {
    if (has_device && turn == world.node_rank()) load.measure_memory();
    meet();
  }
  if (has_device) load.prepare(bytes_to_screen(device, neighbours, host_bytes, settings.memory_percent));
  meet();
  if (!has_device) {
    add_finding(entry, "no_device", 1, subject.absence,
                "See what `hydro devices` and the host's dmesg say of its devices and their driver");
    return entry;
  }

  const telemetry::CoreAccounts before = telemetry::read_core_accounts();
  monitor.start();
  load.run(settings.seconds);
  monitor.stop();
  const telemetry::Judgement cores = telemetry::judge_cores(before, telemetry::read_core_accounts());
  load.check_last_step();

  load.describe(entry);
  add_telemetry(monitor.readings(), cores, entry);
  if (device.type != DeviceType::cpu && neighbours.on_device > 1) {
    add_finding(entry, name(telemetry::Cause::shared_gpu), neighbours.on_device - 1,
                fmt::format("{} ranks of this job share it", neighbours.on_device),
                "Start one rank for each device. If that was done, the host has lost a device");
  }
  return entry;
}

}  // namespace hydro::screen
