#include "io/console.hpp"

#include <unistd.h>

namespace hydro {
namespace {

// A closed pipe or a full disk under the log is no reason to lose a run, so the status is not tested.
void put(std::FILE* stream, std::string_view text) {
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stream));
  static_cast<void>(std::fflush(stream));
}

}  // namespace

bool Console::is_terminal() const { return isatty(fileno(stream_)) == 1; }

void Console::status(std::string_view text) {
  if (verbosity_ < Verbosity::normal || (text.empty() && !shows_status_)) return;
  put(stream_, fmt::format("\r{}\033[K", text));
  shows_status_ = !text.empty();
}

void Console::write(std::FILE* stream, std::string_view text) {
  if (verbosity_ == Verbosity::silent) return;
  status("");
  put(stream, fmt::format("{}\n", text));
}

}  // namespace hydro
