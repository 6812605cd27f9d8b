#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

#include "io/files.hpp"
#include "parallel/world.hpp"

namespace hydro {

// A large file that all ranks fill together. It has a temporary name until `finish`, and without that it is
// removed. A failed write is remembered, not thrown, so that no rank drops out of the calls that follow.
class SharedFile {
 public:
  SharedFile(World& world, std::filesystem::path path);  // collective
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] const std::filesystem::path& temporary() const { return temporary_; }

  // Claims the room, so that a full disk is found before the work. Call it before any write. Collective.
  void reserve(std::int64_t bytes);

  void write(std::int64_t offset, std::span<const std::byte> bytes);

  // A band from `read_whole_rows`, into an array of doubles for the whole grid that starts at `offset`.
  void write_rows(std::int64_t offset, const Box& rows, std::span<const double> values);

  // Lets the disk work on what has been written so far, while the next part is made ready.
  void start_write_back();

  // Syncs the file and gives it its name. Any file that had the name lives on as `keep_as`. Collective.
  void finish(const std::filesystem::path& keep_as = {});

 private:
  void open(int flags);
  void drop_from_cache();

  World& world_;
  std::filesystem::path path_;
  std::filesystem::path temporary_;
  Descriptor file_;
  int fault_ = 0;
  bool is_finished_ = false;
};

}  // namespace hydro
