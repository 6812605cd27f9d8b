#pragma once

// The result of `hydro screen`, as `hydro compare` sees it.

#include <optional>
#include <string>
#include <vector>

#include "report/entries.hpp"
#include "report/fields.hpp"

namespace hydro::report {

// The gravest first.
enum class Outcome { fail, not_tested, pass };

const char* name_of(Outcome outcome);

struct Finding {
  std::string cause;
  std::string evidence;
  std::string next_step;
};

struct Sample {
  double time_s = 0;
  double value = 0;
};

struct ScreenedDevice {
  std::int64_t rank = 0;
  std::string host;
  std::string backend;
  std::int64_t index = 0;
  std::string name;
  std::string id;
  std::string uuid;
  std::string serial;
  std::string pci_address;
  std::string driver;
  std::string kernel_driver;
  std::string kernel;

  Outcome outcome = Outcome::not_tested;
  std::vector<Finding> findings;  // the first gave the outcome, unless that is a pass
  std::vector<std::string> unread;
  std::int64_t wrong_cells = 0;
  std::int64_t device_errors = 0;

  std::optional<double> rate;
  std::optional<double> standard_rate;
  std::optional<double> share_of_standard;  // by the rate that was judged
  std::optional<double> memory_share;
  std::optional<double> watts;
  std::optional<double> clock_mhz;
  std::optional<double> highest_clock_mhz;
  std::optional<double> hottest_c;
  std::string link;  // such as "5 x8 of 5 x16"
  std::vector<Sample> rates;
  std::vector<Sample> clocks;
  std::vector<Sample> temperatures;

  // Such as "node7, rank 26 (cuda 2)".
  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string cause() const { return findings.empty() ? "" : findings.front().cause; }
};

struct Screen {
  double seconds = 0;
  std::string baseline;
  std::string command;  // as a shell takes it
  std::vector<ScreenedDevice> devices;
  std::vector<std::string> bad_hosts;
  Outcome links = Outcome::not_tested;
  std::string links_in_words;
  std::vector<Finding> link_findings;

  [[nodiscard]] std::size_t count(Outcome outcome) const;
  [[nodiscard]] std::optional<double> least_memory_share() const;
  // The devices that failed, and then those that were not tested.
  [[nodiscard]] std::vector<const ScreenedDevice*> not_passed() const;
};

// Completes an entry that has its name, status and reason. No pass is taken on trust: one that the device's
// own figures contradict is a failure, and the entry's status and reason are worked out again.
void read_screen(const Document& result, Entry& entry);

}  // namespace hydro::report
