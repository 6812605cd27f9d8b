#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hydro {

std::string lower_case(std::string_view word);

// Such as "1 error" or "2 errors".
std::string counted(std::int64_t count, std::string_view noun);

// As a shell takes it for one word.
std::string shell_word(std::string_view text);

// Which of `names` a misspelt word most likely means. There must be one.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> names);

}  // namespace hydro
