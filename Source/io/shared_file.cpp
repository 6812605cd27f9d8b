#include "io/shared_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace hydro {

namespace fs = std::filesystem;

SharedFile::SharedFile(World& world, fs::path path)
    : world_(world), path_(std::move(path)), temporary_(temporary_path(path_)) {
  world_.on_root([&] {
    // Not the old file: the ranks of a killed job may still be writing to that.
    unlink(temporary_.c_str());
    open(O_WRONLY | O_CREAT);
  });
}

void SharedFile::open(int flags) {
  file_ = Descriptor(temporary_, flags);
  if (!file_.is_open()) throw cannot_write(path_, errno);
}

SharedFile::~SharedFile() {
  if (!is_finished_ && world_.is_root()) unlink(temporary_.c_str());
}

void SharedFile::reserve(std::int64_t bytes) {
  world_.on_root([&] {
    if (ftruncate(file_, bytes) != 0 || (fallocate(file_, 0, 0, bytes) != 0 && errno != EOPNOTSUPP)) {
      throw cannot_write(path_, errno);
    }
  });
  // Only now: an NFS client that saw a shorter file would pad its writes with zeros, over another rank's
  // cells.
  world_.together([&] {
    if (!world_.is_root()) open(O_WRONLY);
  });
}

void SharedFile::write(std::int64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty() && fault_ == 0) {
    const ssize_t written = pwrite(file_, bytes.data(), bytes.size(), offset);
    if (written < 0) {
      fault_ = errno;
    } else {
      offset += written;
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    }
  }
}

void SharedFile::write_rows(std::int64_t offset, const Box& rows, std::span<const double> values) {
  write(offset + 8 * rows.y * rows.nx, std::as_bytes(values));
}

void SharedFile::start_write_back() {
  sync_file_range(file_, 0, 0, SYNC_FILE_RANGE_WRITE);
  drop_from_cache();
}

// It drops only what has reached the disk. The cache would otherwise grow by another copy of the grid.
void SharedFile::drop_from_cache() { posix_fadvise(file_, 0, 0, POSIX_FADV_DONTNEED); }

void SharedFile::finish(const fs::path& keep_as) {
  world_.barrier();
  // Each node has a cache of its own, so every rank syncs.
  world_.together([&] {
    if (fault_ != 0 || fsync(file_) != 0) throw cannot_write(path_, fault_ != 0 ? fault_ : errno);
    drop_from_cache();
    file_ = {};
  });
  world_.on_root([&] {
    if (!keep_as.empty() && fs::exists(path_)) duplicate(path_, keep_as);
    publish(path_);
  });
  is_finished_ = true;
}

}  // namespace hydro
