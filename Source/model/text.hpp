#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hydro {

std::string lower_case(std::string_view word);

// Such as "1 error" or "2 errors".
std::string counted(std::int64_t count, std::string_view noun);

// As a shell takes it for one word.
std::string shell_word(std::string_view text);

}  // namespace hydro
