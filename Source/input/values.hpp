// What the text of a value means to its key.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/keys.hpp"

namespace hydro {

// What the key takes instead, such as "must be 1 or 2"; nothing for a good value.
using Complaint = std::optional<std::string>;

// Sets the key's member, unless there is a complaint.
[[nodiscard]] Complaint assign(Parameters& parameters, const Key& key, std::string_view value);

// For a key that has no effect.
[[nodiscard]] Complaint check_idle_value(std::string_view value);

}  // namespace hydro
