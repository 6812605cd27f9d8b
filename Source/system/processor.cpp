#include "system/processor.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/utsname.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <vector>

namespace hydro::cpu {
namespace {

namespace fs = std::filesystem;
using Entries = std::map<std::string, std::string>;

std::string value_in(const Entries& entries, const std::string& key, const std::string& otherwise = "") {
  const auto found = entries.find(key);
  return found == entries.end() ? otherwise : found->second;
}

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\n") + 1 - first);
}

// /proc/cpuinfo has a paragraph for each CPU, and on some machines one more for the whole.
std::vector<Entries> read_paragraphs(const fs::path& path) {
  std::vector<Entries> paragraphs(1);
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(':');
    if (line.empty()) paragraphs.emplace_back();
    if (colon == std::string::npos) continue;
    const std::string value = trimmed(line.substr(colon + 1));
    if (!value.empty()) paragraphs.back().emplace(trimmed(line.substr(0, colon)), value);
  }
  return paragraphs;
}

// Linux gives only numbers. A core that is not listed here keeps its own, and so stays distinct.
Processor arm_core(const std::string& implementer, const std::string& part) {
  static const Entries makers = {{"0x41", "Arm"},       {"0x43", "Cavium"},    {"0x46", "Fujitsu"},
                                 {"0x48", "HiSilicon"}, {"0x4e", "NVIDIA"},    {"0x51", "Qualcomm"},
                                 {"0x61", "Apple"},     {"0x6d", "Microsoft"}, {"0xc0", "Ampere"}};
  static const Entries cores = {
      {"Arm 0xd03", "Cortex-A53"},  {"Arm 0xd05", "Cortex-A55"},   {"Arm 0xd08", "Cortex-A72"},
      {"Arm 0xd0b", "Cortex-A76"},  {"Arm 0xd0c", "Neoverse-N1"},  {"Arm 0xd40", "Neoverse-V1"},
      {"Arm 0xd49", "Neoverse-N2"}, {"Arm 0xd4f", "Neoverse-V2"},  {"Arm 0xd84", "Neoverse-V3"},
      {"Arm 0xd8e", "Neoverse-N3"}, {"Cavium 0x0af", "ThunderX2"}, {"Fujitsu 0x001", "A64FX"}};
  const std::string maker = value_in(makers, implementer, "implementer " + implementer);
  return {fmt::format("{} {}", maker, value_in(cores, fmt::format("{} {}", maker, part), "part " + part)),
          maker};
}

// The name is empty if the paragraph is not about a CPU.
Processor describe(const Entries& cpu) {
  const auto value = [&](const char* key) { return value_in(cpu, key); };
  // Where Arm has a model name, it is only that of the architecture.
  if (cpu.contains("CPU part")) return arm_core(value("CPU implementer"), value("CPU part"));
  if (cpu.contains("model name")) return {value("model name"), value("vendor_id")};
  if (cpu.contains("Model Name")) return {value("Model Name"), "Loongson"};
  // POWER has "POWER9, altivec supported".
  if (cpu.contains("cpu")) return {value("cpu").substr(0, value("cpu").find(',')), "IBM"};
  if (cpu.contains("machine") && cpu.contains("cpu number")) return {"IBM Z " + value("machine"), "IBM"};
  if (cpu.contains("uarch"))
    return {"RISC-V " + value("uarch"), value("uarch").substr(0, value("uarch").find(','))};
  if (cpu.contains("marchid")) return {fmt::format("RISC-V {} {}", value("mvendorid"), value("marchid")), ""};
  return {cpu.contains("isa") ? "RISC-V " + value("isa") : "", ""};
}

std::string machine_model(const fs::path& root) {
  for (const char* path : {"sys/class/dmi/id/product_name", "proc/device-tree/model"}) {
    std::string model;
    std::ifstream file(root / path);
    if (std::getline(file, model, '\0') && !trimmed(model).empty()) return trimmed(model);
  }
  return "";
}

}  // namespace

Processor this_processor(const fs::path& root) {
  std::vector<std::string> names;  // a chip may have several kinds of core
  std::string vendor;
  bool names_only_cores = false;
  for (const Entries& paragraph : read_paragraphs(root / "proc/cpuinfo")) {
    const Processor cpu = describe(paragraph);
    if (cpu.name.empty() || std::find(names.begin(), names.end(), cpu.name) != names.end()) continue;
    names.push_back(cpu.name);
    if (vendor.empty()) vendor = cpu.vendor;
    names_only_cores = paragraph.contains("CPU part") || paragraph.contains("isa");
  }
  if (names.empty()) {
    utsname system{};
    uname(&system);
    names.push_back(fmt::format("{} CPU", static_cast<const char*>(system.machine)));
    names_only_cores = true;
  }
  // Many chips are built of one core, such as Grace and Graviton4, so the machine's model tells them apart.
  const std::string model = names_only_cores ? machine_model(root) : "";
  return {fmt::format("{}{}", fmt::join(names, " + "), model.empty() ? "" : fmt::format(" ({})", model)),
          vendor.empty() ? "unknown vendor" : vendor};
}

bool is_virtual(const fs::path& root) {
  const std::string flags = value_in(read_paragraphs(root / "proc/cpuinfo").front(), "flags");
  return fmt::format(" {} ", flags).find(" hypervisor ") != std::string::npos;
}

}  // namespace hydro::cpu
