#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/result_schema.hpp"
#include "model/parameters.hpp"
#include "model/profile.hpp"
#include "model/timing.hpp"
#include "model/variant.hpp"
#include "parallel/decomposition.hpp"
#include "state/state.hpp"

namespace hydro {

using Json = nlohmann::ordered_json;

// Where one rank computes.
struct RankInfo {
  std::string host;
  std::string backend;
  std::string device;
  std::string device_id;
  std::string driver;
  std::string binding;
  int device_index = 0;
  int threads = 0;
};

enum class RunStatus { ok, stopped, failed };

// What happened in one run, and all that it takes to repeat it.
struct RunRecord {
  RunStatus status = RunStatus::ok;
  std::string reason;  // why it ended
  Parameters parameters;
  std::string loaded_from;  // the state file that it started from, if any
  Variant variant;
  Split split;
  std::vector<RankInfo> ranks;
  Clock clock{};
  Timing timing;
  std::vector<double> compute_s;  // for each rank; the rest of `timing.seconds` it spent waiting
  std::optional<Totals> totals;   // of the last state, unless that is broken
  std::optional<JobProfile> profile;
};

// The part of a result that every command shares. `command` is the command line, a word an element.
Json result_json(const RunRecord& record, const std::vector<std::string>& command);

// The names of the parameters that shape the solution, as a result lists them.
std::vector<std::string> solution_key_names();

struct ResultSummary {
  std::string kind;
  std::string status;
  std::string state_hash;
};

// Nothing unless the file is one whole result.
std::optional<ResultSummary> read_result_summary(const std::string& path);

// On one line, for the way between processes. A device's name need not be UTF-8.
std::string packed(const Json& json);

// To a file, or with "-" to standard output. Call it on one rank.
void write_json(const std::string& destination, const Json& json);

}  // namespace hydro
