#include "device/queue.hpp"

#include <fmt/format.h>

namespace hydro::device {

std::string uuid_text(std::span<const unsigned char, 16> uuid) {
  std::string text;
  for (std::size_t i = 0; i < uuid.size(); ++i) {
    text += fmt::format("{}{:02x}", i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "", uuid[i]);
  }
  return text;
}

}  // namespace hydro::device
