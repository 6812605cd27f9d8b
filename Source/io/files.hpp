#pragma once

#include <filesystem>
#include <string_view>

namespace hydro {

// Throws `failure` unless a file can be made at `path`. It leaves any that is there alone.
void check_writable(const std::filesystem::path& path);

// A file is written under this name first, so that `path` is always either the old file or the whole new one.
std::filesystem::path temporary_path(const std::filesystem::path& path);

// Syncs the file at `temporary_path(path)` and renames it to `path`.
void publish(const std::filesystem::path& path);

// Writes `text` in that way. A device or a pipe, such as /dev/stdout, is written to directly.
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace hydro
