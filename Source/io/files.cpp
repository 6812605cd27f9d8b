#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "model/error.hpp"

namespace hydro {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const fs::path& path, int cause) {
  return failure("cannot write {}: {}", path.string(), std::strerror(cause));
}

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
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int cause = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  return cause;
}

}  // namespace

void check_writable(const fs::path& path) {
  if (is_stream(path)) return;
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw cannot_write(path, EISDIR);
  if (fs::exists(path, ignored) && access(path.c_str(), W_OK) != 0) throw cannot_write(path, errno);
  if (!std::ofstream(temporary_path(path))) throw cannot_write(path, errno);
  fs::remove(temporary_path(path), ignored);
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

}  // namespace hydro
