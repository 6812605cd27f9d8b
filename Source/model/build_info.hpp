#pragma once

// Filled in by the build, from cmake/build_info.cpp.in. What does not apply is empty.
namespace hydro::build_info {

extern const char* const version;
extern const char* const commit;
extern const char* const compiler;
extern const char* const flags;
extern const char* const cuda_compiler;
extern const char* const features;  // the backends and optional libraries that are in

}  // namespace hydro::build_info
