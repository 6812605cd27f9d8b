#pragma once

#include <cstddef>
#include <functional>

namespace stand_in {

[[noreturn]] void fatal(const char* what);

// Runs `thread` once for each thread of each block, with CUDA's indices and barrier.
void run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes,
              const std::function<void()>& thread);

}  // namespace stand_in
