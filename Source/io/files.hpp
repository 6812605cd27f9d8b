#pragma once

#include <filesystem>
#include <string_view>
#include <utility>

#include "model/error.hpp"

namespace hydro {

// An open file of the kernel's. If it did not open, `errno` has the cause.
class Descriptor {
 public:
  Descriptor() = default;
  Descriptor(const std::filesystem::path& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] bool is_open() const { return number_ >= 0; }
  operator int() const { return number_; }  // NOLINT(google-explicit-constructor)

 private:
  int number_ = -1;
};

// `cause` is a value of `errno`.
Error cannot_write(const std::filesystem::path& path, int cause);

// Throws `failure` unless a file can be made at `path`. It leaves any that is there alone.
void check_writable(const std::filesystem::path& path);

// Makes the folder if need be, and throws `failure` unless it takes new files. An empty path is the current
// one.
void make_folder(const std::filesystem::path& folder);

// A file is written under this name first, so that `path` is always either the old file or the whole new one.
std::filesystem::path temporary_path(const std::filesystem::path& path);

// Syncs the file at `temporary_path(path)` and renames it to `path`.
void publish(const std::filesystem::path& path);

// Writes `text` in that way. A device or a pipe, such as /dev/stdout, is written to directly.
void write_text_file(const std::filesystem::path& path, std::string_view text);

// Adds `text` whole or not at all. It is safe from a loss of power only after `sync_file`.
void append_to_file(const std::filesystem::path& path, std::string_view text);
void sync_file(const std::filesystem::path& path);

// Makes `twin` a second name of the file, or a copy where the file system has no hard links.
void duplicate(const std::filesystem::path& path, const std::filesystem::path& twin);

}  // namespace hydro
