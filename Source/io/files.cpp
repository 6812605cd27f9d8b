#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace hydro {
namespace {

namespace fs = std::filesystem;

// Renaming onto a link would replace the link, and leave the file that the user meant as it was.
fs::path behind_links(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : resolved;
}

bool is_stream(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Returns 0, or the cause.
int sync(const fs::path& path) {
  const Descriptor file(path, O_RDONLY);
  return file.is_open() && fsync(file) == 0 ? 0 : errno;
}

}  // namespace

Descriptor::Descriptor(const fs::path& path, int flags)
    : number_(open(path.c_str(), flags | O_CLOEXEC, 0666)) {}

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

Error cannot_write(const fs::path& path, int cause) {
  return failure("cannot write {}: {}", path.string(), std::strerror(cause));
}

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw cannot_write(path, EISDIR);
  if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0) throw cannot_write(path, errno);
  if (!std::ofstream(temporary_path(path))) throw cannot_write(path, errno);
  fs::remove(temporary_path(path), ignored);
}

void make_folder(const fs::path& folder) {
  const fs::path named = folder.empty() ? "." : folder;
  std::error_code error;
  fs::create_directories(named, error);
  // Only a real file tells: the permissions say nothing of a quota, and mean nothing to root.
  std::string probe = named / "Hydro.XXXXXX";
  const int file = error ? -1 : mkstemp(probe.data());
  if (file < 0) {
    throw failure("cannot write to the folder {}: {}", named.string(),
                  std::strerror(error ? error.value() : errno));
  }
  close(file);
  unlink(probe.c_str());
}

fs::path temporary_path(const fs::path& path) { return behind_links(path) += ".partial"; }

void publish(const fs::path& path) {
  const fs::path temporary = temporary_path(path);
  const fs::path target = behind_links(path);
  int cause = is_stream(path) ? ESPIPE : sync(temporary);
  if (cause == 0 && rename(temporary.c_str(), target.c_str()) != 0) cause = errno;
  if (cause != 0) {
    unlink(temporary.c_str());
    throw cannot_write(path, cause);
  }
  // Not every file system can sync a folder, and the file is whole either way.
  sync(target.parent_path());
}

void write_text_file(const fs::path& path, std::string_view text) {
  const bool direct = is_stream(path);
  std::ofstream file(direct ? path : temporary_path(path), std::ios::binary);
  file << text;
  file.close();
  if (!file) {
    const int cause = errno;
    if (!direct) unlink(temporary_path(path).c_str());
    throw cannot_write(path, cause);
  }
  if (!direct) publish(path);
}

void append_to_file(const fs::path& path, std::string_view text) {
  std::error_code ignored;
  const std::uintmax_t size = fs::exists(path) ? fs::file_size(path) : 0;
  std::ofstream file(path, std::ios::binary | std::ios::app);
  file << text;
  file.close();
  if (!file) {
    const int cause = errno;
    fs::resize_file(path, size, ignored);
    throw cannot_write(path, cause);
  }
}

void sync_file(const fs::path& path) {
  if (const int cause = sync(path)) throw cannot_write(path, cause);
}

void duplicate(const fs::path& path, const fs::path& twin) {
  std::error_code error;
  fs::remove(twin, error);
  fs::create_hard_link(behind_links(path), twin, error);
  if (error) fs::copy_file(path, twin, error);
  if (error) throw cannot_write(twin, error.value());
}

}  // namespace hydro
