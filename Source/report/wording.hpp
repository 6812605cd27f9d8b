#pragma once

// The words that tables, pages and messages share.

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "model/text.hpp"
#include "report/entries.hpp"

namespace hydro::report {

// "verified", "not verified", "stopped", "FAILED", "promised", or the gravest doubt, such as "slow rank".
const char* check_text(const Entry& entry);

// Such as "cuda: NVIDIA H100".
std::string device_text(const Entry& entry);

// Such as ", single, fast, version 1". Empty for exact double precision in this program's benchmark.
std::string variant_text(const Entry& entry);

// Such as "waves 6000x6000, 1000 steps", and the variant.
std::string work_text(const Entry& entry);

// A rate to about four digits, without an exponent.
std::string rate_text(double rate);

// Empty if there is no value.
std::string shown(fmt::format_string<double> format, const std::optional<double>& value, double factor = 1);

// Whether a finding's cause is other work, which is no fault of the device.
bool is_disturbance(std::string_view cause);

}  // namespace hydro::report
