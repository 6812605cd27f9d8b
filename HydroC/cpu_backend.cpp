#include "cpu_backend.hpp"

#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "kernel.hpp"
#include "model/error.hpp"
#include "model/memory.hpp"
#include "model/stopwatch.hpp"
#include "model/tiling.hpp"
#include "schedule.hpp"

namespace hydro::cpu {
namespace {

constexpr int default_tile_bytes = 1024;
constexpr int default_tile_height = 256;

// Beyond this much for each thread, a step's output has left the caches before the next step reads it.
constexpr double cached_bytes_per_thread = 16 << 20;

// Zeroed pages that no thread has touched yet, so that each lands on the NUMA node of its first user.
template <class T>
class Pages {
 public:
  explicit Pages(std::int64_t count)
      : bytes_(static_cast<std::size_t>(count) * sizeof(T)),
        start_(mmap(nullptr, bytes_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    if (start_ == MAP_FAILED) {
      throw unavailable("not enough memory: the system refused {}. Check `ulimit -v`, or use a smaller grid",
                        bytes_in_words(static_cast<double>(bytes_)));
    }
    // A tile touches a new small page in every row.
    madvise(start_, bytes_, MADV_HUGEPAGE);
  }
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages() { munmap(start_, bytes_); }

  [[nodiscard]] T* data() const { return static_cast<T*>(start_); }

 private:
  std::size_t bytes_;
  void* start_;
};

Kernel choose_kernel(const Variant& variant) {
  const std::vector<Kernel> all =
      with_arithmetic(variant, []<Precision precision, Math math> { return kernels<precision, math>(); });
  std::string widths;
  for (const Kernel& kernel : all) {
    if (variant.vector_width == 0 || variant.vector_width == kernel.lanes) return kernel;
    widths += fmt::format("{}{} ({})", widths.empty() ? "" : ", ", kernel.lanes, kernel.instruction_set);
  }
  throw unavailable("this processor has no vector width {} in {} precision. It has {}", variant.vector_width,
                    name(variant.precision), widths);
}

template <class T>
class CpuBackend final : public Backend {
 public:
  explicit CpuBackend(const Plan& plan)
      : plan_(plan),
        kernel_(choose_kernel(plan.variant)),
        storage_(storage_of(plan.block, plan.variant)),
        memory_(2 * storage_.size),
        halo_parts_(halo_parts(plan.block)),
        outgoing_(static_cast<std::size_t>(halo_values(halo_parts_))),
        incoming_(outgoing_.size()) {
    constexpr int line = 64 / sizeof(T);
    Variant& variant = plan_.variant;
    if (variant.gpu_aware_mpi) throw bad_input("--gpu-aware-mpi is for the cuda backend");
    if (variant.tile_width > max_tile_bytes / int{sizeof(T)}) {
      throw bad_input("--tile: a tile on the CPU is at most {} cells wide", max_tile_bytes / int{sizeof(T)});
    }
    variant.vector_width = kernel_.lanes;
    variant.tile_width = variant.tile_width > 0 ? static_cast<int>(round_up(variant.tile_width, line))
                                                : default_tile_bytes / int{sizeof(T)};
    if (variant.tile_height == 0) variant.tile_height = default_tile_height;
    tiling_ = tile_block(plan.block, {variant.tile_width, variant.tile_height, line, omp_get_max_threads()});
    for_each_row([&](int array, int field, std::int64_t j) {
      std::fill_n(row(array, field, j), plan.block.box.nx, T{});
    });
  }

  [[nodiscard]] Variant variant() const override { return plan_.variant; }
  void set_clock(const Clock& clock) override { clock_ = clock; }

  void write_rows(std::int64_t y, const Fields& fields) override {
    for_each_row_of(y, fields, [](std::span<double> band, T* own) {
      std::transform(band.begin(), band.end(), own, [](double value) { return static_cast<T>(value); });
    });
  }

  void read_rows(std::int64_t y, const Fields& fields) override {
    for_each_row_of(
        y, fields, [](std::span<double> band, const T* own) { std::copy_n(own, band.size(), band.begin()); });
  }

  Clock run(std::int64_t steps) override {
    for (const std::int64_t end = clock_.step + steps; clock_.step < end && is_running(clock_);) {
      const Clock next = advanced(clock_, 0, plan_.method);
      if (plan_.variant.schedule == Schedule::graph && is_even(clock_) && is_running(next) &&
          next.step < end) {
        Step first = step_at(clock_);
        first.bypass_cache = false;
        clock_ =
            advanced(next, step_pair_as_graph(kernel_, first, step_at(next), tiling_.tiles), plan_.method);
      } else {
        clock_ = advanced(clock_, step_tiles(kernel_, step_at(clock_), tiling_.tiles), plan_.method);
      }
    }
    return clock_;
  }

  HaloBuffers pack_halos() override {
    for_each_halo_row(&HaloPart::sent, outgoing_,
                      [](T* own, T* buffer, std::int64_t count) { std::copy_n(own, count, buffer); });
    return {reinterpret_cast<std::byte*>(outgoing_.data()), reinterpret_cast<std::byte*>(incoming_.data())};
  }

  void step_interior(const std::function<bool()>& poll) override {
    interior_speed_ =
        step_tiles(kernel_, step_at(clock_), std::span(tiling_.tiles).first(tiling_.interior_count), poll);
  }

  double step_rim() override {
    for_each_halo_row(&HaloPart::received, incoming_,
                      [](T* own, T* buffer, std::int64_t count) { std::copy_n(buffer, count, own); });
    const auto rim = std::span(tiling_.tiles).subspan(tiling_.interior_count);
    return std::max(interior_speed_, step_tiles(kernel_, step_at(clock_), rim));
  }

  Peaks measure_peaks() override {
    const Kernel widest = choose_kernel({});
    const double bytes = 2.0 * field_count * sizeof(T) * static_cast<double>(plan_.block.box.cells());
    Peaks peaks;
    for (const Stopwatch total; total.seconds() < 0.3;) {
      const Stopwatch copy;
      for_each_row([&](int array, int field, std::int64_t j) {
        if (array == 0)
          widest.stream(row(1, field, j), row(0, field, j), plan_.block.box.nx * std::int64_t{sizeof(T)});
      });
      peaks.bytes_per_s = std::max(peaks.bytes_per_s, bytes / copy.seconds());
      const Stopwatch arithmetic;
      double operations = 0;
#pragma omp parallel reduction(+ : operations)
      operations += widest.burn(1 << 22);
      peaks.flops_per_s = std::max(peaks.flops_per_s, operations / arithmetic.seconds());
    }
    return peaks;
  }

 private:
  [[nodiscard]] int current() const { return is_even(clock_) ? 0 : 1; }

  [[nodiscard]] T* row(int array, int field, std::int64_t j) const {
    return memory_.data() + array * storage_.size + storage_.origin + field * storage_.field_stride +
           j * storage_.pitch;
  }

  [[nodiscard]] Step step_at(const Clock& clock) const {
    const bool even = is_even(clock);
    const bool is_large =
        block_bytes(plan_.block, plan_.variant) > cached_bytes_per_thread * omp_get_max_threads();
    return {row(even ? 0 : 1, 0, 0),
            row(even ? 1 : 0, 0, 0),
            storage_,
            plan_.block,
            plan_.method,
            mesh_ratio(clock, plan_.method),
            even,
            is_large};
  }

  // Each thread gets about the rows that it will step.
  template <class Visit>
  void for_each_row(Visit visit) {
#pragma omp parallel for schedule(static)
    for (std::int64_t j = 0; j < plan_.block.box.ny; ++j) {
      for (int array = 0; array < 2; ++array) {
        for (int field = 0; field < field_count; ++field) visit(array, field, j);
      }
    }
  }

  template <class Visit>
  void for_each_row_of(std::int64_t y, const Fields& fields, Visit visit) {
    const std::int64_t nx = plan_.block.box.nx;
    const std::int64_t rows = std::ssize(fields[0]) / nx;
#pragma omp parallel for if (rows * nx > 4096)
    for (std::int64_t j = 0; j < rows; ++j) {
      int field = 0;
      for (const std::span<double> values : part_of(fields, j * nx, nx))
        visit(values, row(current(), field++, y + j));
    }
  }

  template <class Visit>
  void for_each_halo_row(Box HaloPart::*which, std::vector<T>& buffer, Visit visit) {
#pragma omp parallel if (buffer.size() > 16384)
    for (const HaloPart& part : halo_parts_) {
      const Box box = part.*which;
#pragma omp for collapse(2) nowait
      for (std::int64_t j = 0; j < box.ny; ++j) {
        for (int field = 0; field < field_count; ++field) {
          visit(row(current(), field, box.y + j) + box.x,
                buffer.data() + part.offset + (field * box.ny + j) * box.nx, box.nx);
        }
      }
    }
  }

  Plan plan_;
  Kernel kernel_;
  Storage storage_;
  Pages<T> memory_;
  Tiling tiling_;
  std::vector<HaloPart> halo_parts_;
  std::vector<T> outgoing_;
  std::vector<T> incoming_;
  Clock clock_{};
  double interior_speed_ = 0;
};

std::string cpu_info(const std::string& label, const char* otherwise) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with(label) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return otherwise;
}

}  // namespace

Device device() {
  Device device;
  device.backend = "cpu";
  device.name = cpu_info("model name", "CPU");
  device.vendor = cpu_info("vendor_id", "unknown vendor");
  device.driver = fmt::format("OpenMP {}, {}", _OPENMP, choose_kernel({}).instruction_set);
  device.memory_bytes = available_memory();
  device.uses_host_memory = true;
  device.has_graphs = true;
  device.compute_units = omp_get_max_threads();
  device.create = [](const Plan& plan) -> std::unique_ptr<Backend> {
    if (plan.variant.precision == Precision::float32) return std::make_unique<CpuBackend<float>>(plan);
    return std::make_unique<CpuBackend<double>>(plan);
  };
  return device;
}

}  // namespace hydro::cpu
