#include "parallel/world.hpp"

namespace hydro {

std::unique_ptr<World> join_world() {
  const Launch launch = launch_environment();
  if (launch.ranks > 1) {
    throw bad_input(
        "this binary was built without MPI, so its {} copies would each run the whole job. Build with "
        "`make MPI=1`, or start it without a launcher",
        launch.ranks);
  }
  return std::make_unique<World>();
}

std::string mpi_library() { return {}; }

}  // namespace hydro
