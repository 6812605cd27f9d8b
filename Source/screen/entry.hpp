#pragma once

// One element of a result's `devices`. A rank fills in its own, and the rank that gathers them judges them.
// docs/results.md has the keys.

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "io/result.hpp"
#include "model/text.hpp"

namespace hydro::screen {

// Of a device that has not run yet.
Json blank_entry(const RankInfo& rank);

Json finding_json(std::string_view cause, double size, const std::string& evidence,
                  std::string_view next_step);
void add_finding(Json& entry, std::string_view cause, double size, const std::string& evidence,
                 std::string_view next_step);
bool has_finding(const Json& entry, std::string_view cause);
void add_unread(Json& entry, std::string_view reading, std::string_view why);

// Such as "rank 3 on node7 (cuda 1: NVIDIA H100, GPU-5e1f)".
std::string entry_in_words(const Json& entry);

}  // namespace hydro::screen
