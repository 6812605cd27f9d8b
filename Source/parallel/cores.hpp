#pragma once

#include <string>
#include <vector>

#include "parallel/world.hpp"

namespace hydro {

constexpr int most_threads = 4096;

// A core is the list of its hardware threads, by the numbers that the operating system gives them.
using Core = std::vector<int>;

// This rank's share of its node.
struct CoreShare {
  std::vector<Core> cores;
  int threads = 1;
  bool is_shared = false;  // with another rank

  [[nodiscard]] std::vector<int> cpus() const;
};

// The cores of `allowed` that fall to the rank at `place`, of `ranks` that are all allowed the same ones.
std::vector<Core> divide_cores(const std::vector<Core>& allowed, int place, int ranks);

// Confines this rank to its share, and sets the number of OpenMP threads: `threads` unless that is 0, else
// OMP_NUM_THREADS, else one for each core. Collective.
CoreShare claim_cores(World& world, int threads);

// With `pin`, gives each thread a core of its own, unless the user has set OpenMP's binding, or the threads
// do not fill the share: two such runs would then crowd onto the same cores. Returns the binding in words.
std::string bind_threads(const CoreShare& share, bool pin);

}  // namespace hydro
