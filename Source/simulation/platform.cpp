#include "simulation/platform.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "model/text.hpp"
#include "parallel/launch.hpp"

namespace hydro {
namespace {

// A longer map would bury the rest of the header.
constexpr std::size_t most_ranks_in_header = 16;

std::string describe_rank(const RankInfo& rank) {
  const std::string threads = counted(rank.threads, "thread");
  return fmt::format("{} {}: {}{}; {} on {}", rank.backend, rank.device_index, rank.device,
                     rank.device_id.empty() ? "" : fmt::format(" ({})", rank.device_id), threads,
                     rank.binding);
}

// Under a batch system each rank may see its own GPU as number 0, so an identifier counts before a number.
void warn_of_shared_devices(Platform& platform) {
  std::map<std::pair<std::string, std::string>, std::vector<std::size_t>> users;
  for (std::size_t i = 0; i < platform.ranks.size(); ++i) {
    const RankInfo& rank = platform.ranks[i];
    if (rank.backend == "cpu") continue;
    const std::string number = fmt::format("{} {}", rank.backend, rank.device_index);
    users[{rank.host, rank.device_id.empty() ? number : rank.device_id}].push_back(i);
  }
  std::erase_if(users, [](const auto& entry) { return entry.second.size() == 1; });
  if (users.empty()) return;
  const auto& [place, ranks] = *users.begin();
  platform.warnings.push_back(
      fmt::format("ranks {} share the device {} on {}{}", fmt::join(ranks, ", "), place.second, place.first,
                  users.size() > 1 ? fmt::format(", and in all {} devices are shared", users.size()) : ""));
}

// `text` is given the first rank on which `condition` holds, and its host. Collective.
void warn_if(Platform& platform, bool condition, fmt::format_string<const int&, const std::string&> text) {
  if (const std::optional<int> rank = platform.world->first_rank_with(condition)) {
    const RankInfo& info = platform.ranks[static_cast<std::size_t>(*rank)];
    platform.warnings.push_back(fmt::format(text, *rank, info.host));
  }
}

// An MPI without support for the GPU takes device memory for the host's, and crashes. Collective.
void check_gpu_aware_mpi(Platform& platform) {
  World& world = *platform.world;
  const bool is_used = platform.variant.gpu_aware_mpi && platform.device.has_device_pointers &&
                       (world.size() > 1 || platform.variant.self_exchange);
  world.together([&] {
    if (!is_used) return;
    if (wanted_launch().ranks == 0 || mpi_library().empty())
      throw bad_input("--gpu-aware-mpi with --self-exchange needs MPI. Start it with `mpirun -n 1`");
    std::string runtime = platform.device.backend;
    for (char& letter : runtime) letter = static_cast<char>(std::toupper(letter));
    const std::string variable = "HYDRO_MPI_" + runtime;
    const std::optional<bool> told = switch_in(variable.c_str());
    if (told == false)
      throw unavailable("--gpu-aware-mpi does not go with {}=off. Leave out one of them", variable);
    if (!told && world.denies_support_for(platform.device.backend)) {
      throw unavailable(
          "{0} shows no {1} support, so --gpu-aware-mpi would crash. Leave that out, or use an MPI that was "
          "built with {1}. If it has support all the same, as it can under UCX, set {2}=on",
          mpi_library(), runtime, variable);
    }
  });
  const RankInfo& own = platform.ranks[static_cast<std::size_t>(world.rank())];
  const auto is_hidden = [&](const RankInfo& other) {
    return other.host == own.host && other.backend == own.backend && other.device_index == own.device_index &&
           other.device_id != own.device_id;
  };
  warn_if(platform, is_used && std::any_of(platform.ranks.begin(), platform.ranks.end(), is_hidden),
          "rank {} on {} may not see its neighbours' GPUs, which --gpu-aware-mpi needs. If MPI fails, ask "
          "Slurm for --gres=gpu:N in place of --gpus-per-task");
}

}  // namespace

void describe_ranks(Platform& platform, const CoreShare& cores) {
  World& world = *platform.world;
  const Device& device = platform.device;
  platform.ranks.assign(static_cast<std::size_t>(world.size()), {});
  const auto share_text = [&](std::string RankInfo::*member, const std::string& own) {
    const std::vector<std::string> all = world.gather(own);
    for (std::size_t i = 0; i < all.size(); ++i) platform.ranks[i].*member = all[i];
  };
  const auto share_number = [&](int RankInfo::*member, int own) {
    const std::vector<double> all = world.gather_numbers(own);
    for (std::size_t i = 0; i < all.size(); ++i) platform.ranks[i].*member = static_cast<int>(all[i]);
  };
  share_text(&RankInfo::host, host_name());
  share_text(&RankInfo::backend, device.backend);
  share_text(&RankInfo::device, device.name);
  share_text(&RankInfo::device_id, device.id);
  share_text(&RankInfo::driver, device.driver);
  // An OpenCL runtime's own threads would inherit a pinned thread's one core.
  share_text(&RankInfo::binding, bind_threads(cores, device.backend == "cpu"));
  share_number(&RankInfo::device_index, device.index);
  share_number(&RankInfo::threads, cores.threads);
  std::vector<Identity> identities;
  identities.reserve(platform.ranks.size());
  for (const RankInfo& rank : platform.ranks) identities.push_back({rank.host, rank.device, rank.device_id});
  world.identify(identities);
  platform.warnings.clear();
  warn_of_shared_devices(platform);
  const bool needs_cores = device.type == DeviceType::cpu;
  warn_if(platform, needs_cores && cores.is_shared, "ranks share cores, first rank {} on {}");
  warn_if(platform, needs_cores && cores.threads > std::ssize(cores.cpus()),
          "threads share cores: rank {} on {} has more threads than CPUs");
  check_gpu_aware_mpi(platform);
}

void print_rank_map(const Platform& platform, Console& console) {
  for (std::size_t i = 0; i < platform.ranks.size(); ++i) {
    console.result("rank {:<5} {}, {}", i, platform.ranks[i].host, describe_rank(platform.ranks[i]));
  }
}

void print_platform(const Platform& platform, Console& console) {
  const std::vector<RankInfo>& ranks = platform.ranks;
  std::set<std::string> hosts;
  for (const RankInfo& rank : ranks) hosts.insert(rank.host);
  console.item("backend", fmt::format("{} ({})", platform.device.backend, platform.reason));
  console.item("device", fmt::format("{}: {} ({})", platform.device.index, platform.device.name,
                                     platform.device.driver));
  console.item("threads", fmt::format("{} on {}", ranks[0].threads, ranks[0].binding));
  console.item("ranks", fmt::format("{} on {}", ranks.size(), counted(hosts.size(), "host")));
  if (ranks.size() > 1 && console.verbosity() >= Verbosity::normal) {
    if (ranks.size() <= most_ranks_in_header || console.verbosity() == Verbosity::verbose) {
      print_rank_map(platform, console);
    } else {
      console.item("", "-v or `hydro devices` shows which rank has which device");
    }
  }
  for (const std::string& warning : platform.warnings) console.warning(warning);
}

std::string describe_variant(const Variant& variant) {
  std::string text = fmt::format("{} precision, {} math, layout {}, schedule {}", name(variant.precision),
                                 name(variant.math), name(variant.layout), name(variant.schedule));
  if (variant.vector_width > 0) text += fmt::format(", vector width {}", variant.vector_width);
  if (variant.tile_width > 0) text += fmt::format(", tile {}x{}", variant.tile_width, variant.tile_height);
  if (variant.gpu_aware_mpi) text += ", GPU-aware MPI";
  if (variant.self_exchange) text += ", self-exchange";
  return text;
}

}  // namespace hydro
