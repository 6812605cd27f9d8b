#include "io/shared_file.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace hydro {

namespace fs = std::filesystem;

SharedFile::SharedFile(World& world, fs::path path)
    : world_(world), path_(std::move(path)), temporary_(temporary_path(path_)) {
  const auto open_with = [&](int flags) {
    file_ = Descriptor(temporary_, O_WRONLY | flags);
    if (!file_.is_open()) throw cannot_write(path_, errno);
  };
  world_.on_root([&] {
    // Not the old file: the ranks of a killed job may still be writing to that.
    unlink(temporary_.c_str());
    open_with(O_CREAT);
  });
  world_.together([&] {
    if (!world_.is_root()) open_with(0);
  });
}

SharedFile::~SharedFile() {
  if (!is_finished_ && world_.is_root()) unlink(temporary_.c_str());
}

void SharedFile::reserve(std::int64_t bytes) {
  world_.together([&] {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    if (static_cast<rlim_t>(bytes) > limit.rlim_cur) throw cannot_write(path_, EFBIG);
    if (world_.is_root() && fallocate(file_, FALLOC_FL_KEEP_SIZE, 0, bytes) != 0 && errno != EOPNOTSUPP) {
      throw cannot_write(path_, errno);
    }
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

void SharedFile::start_write_back() { sync_file_range(file_, 0, 0, SYNC_FILE_RANGE_WRITE); }

void SharedFile::finish(const fs::path& keep_as) {
  // Each node has a cache of its own, so every rank syncs.
  world_.together([&] {
    if (fault_ != 0 || fsync(file_) != 0) throw cannot_write(path_, fault_ != 0 ? fault_ : errno);
    file_ = {};
  });
  world_.on_root([&] {
    if (!keep_as.empty() && fs::exists(path_)) duplicate(path_, keep_as);
    publish(path_);
  });
  is_finished_ = true;
}

}  // namespace hydro
