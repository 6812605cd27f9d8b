#include <list>
#include <thread>
#include <utility>
#include <vector>

#include "model/stopwatch.hpp"
#include "opencl.hpp"
#include "system/pages.hpp"

namespace hydro::opencl {
namespace {

using device::Event, device::Memory, device::Place, device::Stream;

// OpenCL 1.2 cannot tell a GPU's occupancy. At about 128 registers an item, this many fit on a compute unit.
// What Intel calls one is much smaller.
int resident_items(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_VENDOR_ID>() == intel_vendor_id ? 128 : 512;
}

cl::Program compile(const cl::Context& context, const cl::Device& device, const device::Build& build) {
  const bool is_single = build.variant.precision == Precision::float32;
  const bool is_fast = build.variant.math == Math::fast;
  std::string options = fmt::format(
      "-cl-std=CL1.2 -w -DHYDRO_LANES={} -DHYDRO_ITEMS={} -DHYDRO_PARKS={:d} -DHYDRO_DEFAULT_SCHEME={:d} "
      "-DHYDRO_SINGLE={:d} -DHYDRO_FAST_MATH={:d}",
      build.shape.lanes, build.shape.items, build.shape.parks, build.has_default_steps, is_single, is_fast);
  if (is_single && !is_fast &&
      (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  }
  // OpenCL has nothing like CUDA's launch bounds, and one register more would cost a quarter of the groups.
  if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos) {
    options += " -cl-nv-maxrregcount=128";
  }
  cl::Program program(context, kernel_source);
  try {
    program.build({device}, options.c_str());
  } catch (const cl::BuildError& error) {
    throw failed_build(error, device, program);
  }
  return program;
}

class OpenclQueue final : public device::Queue {
 public:
  OpenclQueue(const cl::Device& device, bool is_cpu, const device::Build& build)
      : context_(device), is_cpu_(is_cpu) {
    for (cl::CommandQueue& queue : queues_)
      queue = cl::CommandQueue(context_, device, build.is_timed ? CL_QUEUE_PROFILING_ENABLE : 0);
    const cl::Program program = compile(context_, device, build);
    for (const char* name : device::kernel_names) kernels_.emplace_back(program, name);
    resident_groups_ = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()) *
                       (is_cpu_ ? 1 : std::max(1, resident_items(device) / build.shape.items));
  }

  // Nothing can be done about a failure here, and an earlier one may be on its way to the user.
  ~OpenclQueue() override {
    for (const cl::CommandQueue& queue : queues_) clFlush(queue());
    clFinish(queue_of(Stream::copies)());
    for (const auto& [buffer, mapping] : pinned_)
      clEnqueueUnmapMemObject(queue_of(Stream::compute)(), buffer(), mapping, 0, nullptr, nullptr);
    clFinish(queue_of(Stream::compute)());
  }

  Memory allocate(std::size_t bytes) override {
    return checked([&] {
      // A CPU runtime's own buffers are on small pages.
      void* pages = is_cpu_ ? pages_.emplace_back(bytes).data() : nullptr;
      const cl::Buffer& buffer = buffers_.emplace_back(
          context_, CL_MEM_READ_WRITE | (is_cpu_ ? CL_MEM_USE_HOST_PTR : 0), bytes, pages);
      // NVIDIA's drivers have hung on a fill of 2 GiB.
      constexpr std::size_t piece = 1 << 30;
      for (std::size_t start = 0; start < bytes; start += piece) {
        queue_of(Stream::compute)
            .enqueueFillBuffer(buffer, ~cl_uint{0}, start, std::min(piece, bytes - start));
      }
      return buffer();
    });
  }

  void* allocate_pinned(std::size_t bytes) override {
    return checked([&] {
      const cl::Buffer buffer(context_, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, bytes);
      return pinned_
          .emplace_back(buffer, queue_of(Stream::compute)
                                    .enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes))
          .second;
    });
  }

  void upload(Stream stream, Place target, const void* source, std::size_t bytes) override {
    checked([&] {
      queue_of(stream).enqueueWriteBuffer(buffer_of(target.memory), CL_FALSE, target.offset, bytes, source,
                                          nullptr, &last_);
    });
  }

  void download(Stream stream, void* target, Place source, std::size_t bytes) override {
    checked([&] {
      queue_of(stream).enqueueReadBuffer(buffer_of(source.memory), CL_FALSE, source.offset, bytes, target,
                                         nullptr, &last_);
    });
  }

  void launch(const device::Launch& launch, const std::vector<device::Argument>& arguments) override {
    checked([&] {
      cl::Kernel& kernel = kernels_[static_cast<std::size_t>(launch.kernel)];
      cl_uint index = 0;
      for (const device::Argument& argument : arguments)
        kernel.setArg(index++, argument.bytes, argument.value);
      queue_of(Stream::compute)
          .enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(launch.groups * launch.items),
                                cl::NDRange(launch.items), nullptr, &last_);
    });
  }

  // Another queue may wait for an event only once its own has been flushed.
  void record(Event event, Stream stream) override {
    since_record_ = {};
    checked([&] {
      queue_of(stream).enqueueMarkerWithWaitList(nullptr, &event_of(event));
      queue_of(stream).flush();
    });
  }

  void hold_until(Event event, Stream stream) override {
    const std::vector<cl::Event> awaited = {event_of(event)};
    checked([&] { queue_of(stream).enqueueBarrierWithWaitList(&awaited); });
  }

  void wait_for(Event event) override {
    checked([&] {
      queue_of(Stream::compute).flush();
      if (event_of(event)() != nullptr) event_of(event).wait();
    });
  }

  bool has_passed(Event event) override {
    cl_int status = CL_COMPLETE;
    checked([&] {
      if (event_of(event)() != nullptr) status = event_of(event).getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    });
    // A host that asked without pause would take a core from the device.
    if (status > CL_COMPLETE && is_cpu_)
      std::this_thread::sleep_for(std::chrono::duration<double>(since_record_.seconds() / 8));
    return status <= CL_COMPLETE;
  }

  // A command that failed while it ran shows only in its event.
  void wait() override {
    checked([&] {
      for (const cl::CommandQueue& queue : queues_) queue.finish();
      if (last_() != nullptr) last_.wait();
    });
  }

  void queue_timed(Stream /*stream*/, const std::function<void()>& work) override {
    work();
    timed_.push_back(last_);
  }

  std::vector<device::Span> take_spans() override {
    return checked([&] {
      std::vector<device::Span> spans;
      if (timed_.empty()) return spans;
      // A double cannot hold all the digits of the device's nanoseconds.
      const cl_ulong origin = timed_.front().getProfilingInfo<CL_PROFILING_COMMAND_START>();
      const auto seconds = [&](cl_ulong time) {
        return static_cast<double>(static_cast<cl_long>(time - origin)) / 1e9;
      };
      for (const cl::Event& event : std::exchange(timed_, {})) {
        spans.push_back({seconds(event.getProfilingInfo<CL_PROFILING_COMMAND_START>()),
                         seconds(event.getProfilingInfo<CL_PROFILING_COMMAND_END>())});
      }
      return spans;
    });
  }

  int resident_groups() override { return resident_groups_; }

 private:
  // A CPU has no engine for copies, and would leave those of a second queue until after the interior.
  cl::CommandQueue& queue_of(Stream stream) {
    return queues_[is_cpu_ ? 0 : static_cast<std::size_t>(stream)];
  }
  cl::Event& event_of(Event event) { return events_[static_cast<std::size_t>(event)]; }
  static cl::Buffer buffer_of(Memory memory) { return cl::Buffer(static_cast<cl_mem>(memory), true); }

  std::list<Pages> pages_;
  cl::Context context_;
  std::array<cl::CommandQueue, 2> queues_;
  std::array<cl::Event, device::event_count> events_;
  bool is_cpu_;
  Stopwatch since_record_;
  int resident_groups_ = 1;
  std::vector<cl::Kernel> kernels_;
  std::vector<cl::Buffer> buffers_;
  std::vector<std::pair<cl::Buffer, void*>> pinned_;
  cl::Event last_;
  std::vector<cl::Event> timed_;
};

}  // namespace

std::unique_ptr<device::Queue> open_queue(const cl::Device& device, bool is_cpu, const device::Build& build) {
  return checked([&] { return std::make_unique<OpenclQueue>(device, is_cpu, build); });
}

}  // namespace hydro::opencl
