#include "report/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/screen.hpp"

namespace hydro::report {
namespace {

const char* name_of(Doubt::Kind kind) {
  switch (kind) {
    case Doubt::Kind::wrong_hash: return "other hash";
    case Doubt::Kind::edited: return "edited";
    case Doubt::Kind::copy: return "copy";
    case Doubt::Kind::ecc_errors: return "ECC errors";
    case Doubt::Kind::pcie_link: return "PCIe link";
    case Doubt::Kind::other_fault: return "faulty";
    case Doubt::Kind::slow_rank: return "slow rank";
    case Doubt::Kind::throttled: return "throttled";
    case Doubt::Kind::disturbed: return "disturbed";
    case Doubt::Kind::noisy: return "noisy";
    case Doubt::Kind::incomplete: return "incomplete";
  }
  return "";
}

}  // namespace

const char* check_text(const Entry& entry) {
  if (entry.has_failed()) return "FAILED";
  if (entry.is_stopped()) return "stopped";
  if (entry.is_promised()) return "promised";
  if (entry.doubts.empty()) return entry.is_verified ? "verified" : "not verified";
  return name_of(
      std::min_element(entry.doubts.begin(), entry.doubts.end(), [](const Doubt& a, const Doubt& b) {
        return a.kind < b.kind;
      })->kind);
}

std::string device_text(const Entry& entry) {
  return entry.backend.empty() ? "" : entry.backend + ": " + entry.device;
}

std::string variant_text(const Entry& entry) {
  const Work& work = entry.work;
  return (work.precision == "double" ? "" : ", " + work.precision) +
         (work.math == "exact" ? "" : ", " + work.math) + (entry.is_profiled ? ", profiled" : "") +
         (entry.is_other_version ? fmt::format(", version {}", work.version) : "");
}

std::string work_text(const Entry& entry) {
  const Work& work = entry.work;
  if (entry.screen)
    return fmt::format("screen, {:g} s{}", entry.screen->seconds,
                       shown(", {:.3g}% of the memory", entry.screen->least_memory_share(), 100));
  if (work.nx == 0) return "";
  const std::string what =
      entry.kind == "verify" ? "physics checks"
                             : fmt::format("{} {}x{}, {} steps", work.problem, work.nx, work.ny, work.steps);
  return what + variant_text(entry);
}

std::string rate_text(double rate) {
  return fmt::format("{:.{}f}", rate, rate >= 1000 ? 0 : rate >= 100 ? 1 : 2);
}

std::string shown(fmt::format_string<double> format, const std::optional<double>& value, double factor) {
  return value ? fmt::format(format, *value * factor) : "";
}

bool is_disturbance(std::string_view cause) { return cause.starts_with("shared_"); }

}  // namespace hydro::report
