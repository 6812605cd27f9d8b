#include "suite/rig.hpp"

#include <algorithm>

namespace hydro::suite {

std::string rank_in_words(const std::vector<RankInfo>& ranks, int rank) {
  const RankInfo& info = ranks.at(static_cast<std::size_t>(rank));
  return fmt::format("rank {} on {} ({} {}: {}{}{})", rank, info.host, info.backend, info.device_index,
                     info.device, info.device_id.empty() ? "" : ", ", info.device_id);
}

int ranks_sharing_memory(const Platform& platform) {
  const RankInfo& own = platform.ranks.at(static_cast<std::size_t>(platform.world->rank()));
  return static_cast<int>(
      std::count_if(platform.ranks.begin(), platform.ranks.end(), [&](const RankInfo& rank) {
        const bool is_same_device = rank.backend == own.backend && rank.device_id == own.device_id &&
                                    rank.device_index == own.device_index;
        return rank.host == own.host && (platform.device.uses_host_memory || is_same_device);
      }));
}

Split square_split(const Platform& platform) {
  Parameters square;
  square.nx = square.ny = 1'000'000;
  Split split;
  platform.world->together(
      [&] { split = Decomposition(square, platform.world->size(), platform.split).split(); });
  return split;
}

Snapshot snapshot_of(const State& state) {
  Snapshot snapshot{{0, 0, state.parameters.nx, state.parameters.ny}, {}, state.clock};
  for (auto& field : snapshot.fields) field.resize(static_cast<std::size_t>(snapshot.grid.cells()));
  read_bands(state, [&](const Box& band, const Fields& fields) {
    for (std::size_t f = 0; f < field_count; ++f) {
      for (std::int64_t j = 0; j < band.ny; ++j) {
        std::copy_n(fields[f].begin() + j * band.nx, band.nx,
                    snapshot.fields[f].begin() + (band.y + j) * snapshot.grid.nx + band.x);
      }
    }
  });
  for (auto& field : snapshot.fields) state.world.sum(field);
  return snapshot;
}

Snapshot solve(const Platform& platform, const Parameters& parameters) {
  Solver solver(platform, parameters);
  solver.start();
  solver.advance(parameters.nstepmax);
  return snapshot_of(solver.state());
}

Snapshot solve_alone(World& world, const Device& device, Variant variant, const Parameters& parameters) {
  World one_rank;
  Platform alone;
  alone.world = &one_rank;
  alone.device = device;
  variant.gpu_aware_mpi = false;
  alone.variant = variant;
  Snapshot snapshot;
  world.together([&] {
    try {
      snapshot = solve(alone, parameters);
    } catch (const SharedError& error) {
      // It was shared only within the world of one rank.
      throw Error(error.status(), error.what());
    }
  });
  return snapshot;
}

}  // namespace hydro::suite
