// The only place that names the backends.

#include "cli/context.hpp"
#include "cpu_backend.hpp"

#if HYDRO_OPENCL
#include "opencl_devices.hpp"
#endif
#if HYDRO_CUDA
#include "cuda_devices.hpp"
#endif

namespace hydro {
namespace {

[[maybe_unused]] Runtime not_built(const std::string& name) {
  return {name, [name]() -> std::vector<Device> {
            throw unavailable("this binary was built without the {0} backend. Build it with `make {0}`",
                              name);
          }};
}

}  // namespace

std::vector<Runtime> runtimes() {
  std::vector<Runtime> all = {{"cpu", [] { return std::vector{cpu::device()}; }}};
#if HYDRO_OPENCL
  all.push_back({"opencl", opencl::devices});
#else
  all.push_back(not_built("opencl"));
#endif
#if HYDRO_CUDA
  all.push_back({"cuda", cuda::devices});
#else
  all.push_back(not_built("cuda"));
#endif
  return all;
}

}  // namespace hydro
