#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

namespace hydro {

enum class ExitStatus { ok = 0, failed = 1, bad_input = 2, unavailable = 3 };

// Every expected failure: a message for the user, and the status that the program ends with.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// The solution broke down, a check failed, or a file could not be written.
template <class... Args>
Error failure(fmt::format_string<Args...> text, Args&&... args) {
  return {ExitStatus::failed, fmt::format(text, std::forward<Args>(args)...)};
}

// The command line, the deck or an input file is at fault.
template <class... Args>
Error bad_input(fmt::format_string<Args...> text, Args&&... args) {
  return {ExitStatus::bad_input, fmt::format(text, std::forward<Args>(args)...)};
}

// The backend, device or memory asked for is not to be had.
template <class... Args>
Error unavailable(fmt::format_string<Args...> text, Args&&... args) {
  return {ExitStatus::unavailable, fmt::format(text, std::forward<Args>(args)...)};
}

}  // namespace hydro
