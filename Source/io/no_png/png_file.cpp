#include "io/png_file.hpp"

#include "model/error.hpp"

namespace hydro {

void require_png_files() {
  throw unavailable(
      "this binary was built without libpng, so it has no images. Install libpng-dev and build again");
}

void write_png(const std::filesystem::path& /*path*/, const Picture& /*picture*/,
               const ColourMap& /*colours*/) {
  require_png_files();
}

}  // namespace hydro
