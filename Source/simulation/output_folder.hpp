#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/console.hpp"
#include "io/frame.hpp"
#include "simulation/checkpoints.hpp"

namespace hydro {

// HYDROC_IMG_PREFIX, which may name a folder, and "Image_".
std::filesystem::path image_stem(const std::filesystem::path& folder);

// The names in an output folder, and the ledger of which run wrote which frame and image at which step. It
// makes no collective call, and only the first rank has one.
class OutputFolder {
 public:
  enum class Series { frames, images };

  // Keeps what the same run wrote up to `clock`, and sets aside all other files that have one of hydro's
  // names.
  OutputFolder(std::filesystem::path folder, const Start& start, const Clock& clock,
               const std::string& dumpline_suffix, Console& console);

  // Where the next of a series goes. Once it is there, `add` enters it.
  [[nodiscard]] std::filesystem::path next_path(Series series) const;
  void add(Series series, const Clock& clock);

  // Makes the ledger and the history safe from a loss of power.
  void sync() const;

  static constexpr const char* history_name = "History.csv";

 private:
  struct Entry {
    std::int64_t step = 0;
    double time = 0;
  };

  // An entry's place in its list is its number.
  std::vector<Entry>& entries(Series series) { return series == Series::frames ? frames_ : images_; }
  bool read_ledger(const std::string& origin);
  void write_ledger(const std::string& origin) const;
  void set_aside(const std::filesystem::path& path, const std::filesystem::path& subfolder = {});
  void set_aside_from(const std::filesystem::path& stem, const std::string& suffix, std::int64_t first_number,
                      const std::filesystem::path& subfolder = {});
  const std::filesystem::path& aside();
  void go_back_to(const Clock& clock);

  std::filesystem::path folder_;
  std::filesystem::path aside_;  // empty until something is set aside
  std::vector<Entry> frames_;
  std::vector<Entry> images_;
  std::vector<TimedFrame> index_;
};

}  // namespace hydro
