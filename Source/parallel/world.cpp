#include "parallel/world.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <new>

namespace hydro {

double World::max_of(double value) {
  max({&value, 1});
  return value;
}

std::vector<double> World::gather_numbers(double value) {
  std::vector<double> values(static_cast<std::size_t>(size()));
  values[static_cast<std::size_t>(rank())] = value;
  sum(values);
  return values;
}

std::optional<int> World::first_rank_with(bool condition) {
  const auto vote = static_cast<int>(max_of(condition ? size() - rank() : 0));
  return vote == 0 ? std::nullopt : std::optional(size() - vote);
}

void World::together(const std::function<void()>& work) {
  std::optional<Error> error;
  try {
    work();
  } catch (const SharedError&) {
    throw;
  } catch (const Error& caught) {
    error = caught;
  } catch (const std::bad_alloc&) {
    error = unavailable("out of memory");
  } catch (const std::exception& caught) {
    error = failure("{}", caught.what());
  }
  const std::optional<int> first = first_rank_with(error.has_value());
  if (!first) return;
  const bool some_are_well = first_rank_with(!error).has_value();
  std::string report;
  if (error) {
    const std::string place = some_are_well ? fmt::format("rank {} on {}: ", rank(), host_name()) : "";
    report = fmt::format("{}{}{}", static_cast<int>(error->status()), place, error->what());
  }
  report = broadcast(report, *first);
  throw SharedError(Error(static_cast<ExitStatus>(report[0] - '0'), report.substr(1)));
}

void World::on_root(const std::function<void()>& work) {
  together([&] {
    if (is_root()) work();
  });
}

Launch launch_environment() {
  const auto number = [](const char* variable, int otherwise) {
    const char* text = std::getenv(variable);
    return text == nullptr ? otherwise : static_cast<int>(std::strtol(text, nullptr, 10));
  };
  // Open MPI, the MPICH family, PMIx, and Cray's two.
  constexpr std::array<std::array<const char*, 2>, 6> launchers = {{
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
      {"PALS_RANKID", "PMI_SIZE"},
      {"ALPS_APP_PE", "PMI_SIZE"},
  }};
  for (const auto& [rank, size] : launchers) {
    if (number(rank, -1) >= 0) {
      return {std::max(number(size, 1), number(rank, 0) + 1), number(rank, 0)};
    }
  }
  // srun without an MPI plugin. One task alone, such as an interactive shell, is no parallel job.
  const int tasks = number("SLURM_STEP_NUM_TASKS", 0);
  return tasks > 1 ? Launch{tasks, number("SLURM_PROCID", 0)} : Launch{};
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace hydro
