#include "io/shared_folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <random>

#include "io/files.hpp"

namespace hydro {

void check_shared_folder(World& world, const std::filesystem::path& path) {
  if (world.size() == 1) return;
  // A new name, because a network file system may remember that an old one was missing.
  const std::string name = world.broadcast(fmt::format(".hydro-probe-{:08x}", std::random_device()()), 0);
  const std::filesystem::path probe = temporary_path(path).replace_filename(name);
  world.on_root([&] {
    if (!std::ofstream(probe)) throw failure("cannot write {}: {}", path.string(), std::strerror(errno));
  });
  const int cause = access(probe.c_str(), W_OK) == 0 ? 0 : errno;
  world.barrier();
  if (world.is_root()) unlink(probe.c_str());
  world.together([&] {
    if (cause == 0) return;
    throw failure("cannot write {}: {}", path.string(),
                  cause == ENOENT ? "its folder is not the one that rank 0 sees. Use a shared file system"
                                  : std::strerror(cause));
  });
}

}  // namespace hydro
