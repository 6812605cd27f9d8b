#pragma once

#include <filesystem>
#include <string>

namespace hydro::cpu {

// Results are grouped by this name, so different models must have different ones.
struct Processor {
  std::string name;
  std::string vendor;
};

// Reads /proc and /sys under `root`.
Processor this_processor(const std::filesystem::path& root = "/");

// Whether a hypervisor runs it. Only x86 tells.
bool is_virtual(const std::filesystem::path& root = "/");

}  // namespace hydro::cpu
