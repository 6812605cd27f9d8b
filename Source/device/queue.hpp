#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "model/backend.hpp"

namespace hydro::device {

#include "device/kernel/job.h"

enum class Kernel {
#define HYDRO_KERNEL(name) name,
#include "device/kernel/kernels.h"
#undef HYDRO_KERNEL
};

// A device pointer, or the runtime's handle.
using Memory = void*;

struct Buffers {
  std::array<Memory, field_count> source{};
  std::array<Memory, field_count> target{};
  Memory clock = nullptr;
  Memory tiles = nullptr;
  Memory speeds = nullptr;
  Memory packed = nullptr;
};

// All kernels of a backend run in work-groups of one shape.
struct GroupShape {
  int items = 0;
  int lanes = 1;  // columns for each item
  std::size_t value_bytes = 0;

  [[nodiscard]] int tile_width() const { return items * lanes - 2 * static_cast<int>(ghost_depth); }
  [[nodiscard]] std::size_t local_bytes() const { return trade_slots * (items + 2) * lanes * value_bytes; }
};

// The calls in which CUDA and OpenCL differ. Work runs in order, and may not start before `wait`. Every
// failure throws. Memory lives as long as the queue.
class Queue {
 public:
  virtual ~Queue() = default;

  // Filled with NaN, which commits the memory and shows up any read of a cell that was never written.
  virtual Memory allocate(std::size_t bytes) = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;

  virtual void upload(Memory target, const void* source, std::size_t bytes) = 0;
  virtual void download(void* target, Memory source, std::size_t bytes) = 0;
  virtual void launch(Kernel kernel, std::int64_t groups, const Job& job, const Buffers& buffers) = 0;

  // Records the launches that `work` makes, without running them, and returns a way to queue them all again.
  virtual std::function<void()> capture(const std::function<void()>& work) { return work; }

  virtual bool is_busy() = 0;
  virtual void wait() = 0;

  // How many work-groups of a step the device runs at once.
  virtual int resident_groups() = 0;
};

// What the driver must know of a device before it opens a queue.
struct Traits {
  bool is_cpu = false;
  bool has_graphs = false;
  bool has_device_pointers = false;  // that MPI could read
  int default_lanes = 1;             // in double precision
  int max_lanes = 1;
  int max_items = 0;
  std::size_t local_bytes = 0;
  double max_buffer_bytes = 0;
  std::function<std::unique_ptr<Queue>(const Variant&, const GroupShape&)> open;
};

// The sixteen bytes in the usual groups of 8-4-4-4-12 digits.
std::string uuid_text(std::span<const unsigned char, 16> uuid);

}  // namespace hydro::device
