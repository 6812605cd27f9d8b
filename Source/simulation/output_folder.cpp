#include "simulation/output_folder.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <utility>

#include "io/dumpline.hpp"
#include "io/files.hpp"
#include "io/history.hpp"

namespace hydro {
namespace {

namespace fs = std::filesystem;
using Series = OutputFolder::Series;

constexpr const char* ledger_name = "Hydro.ledger";
constexpr const char* index_name = "Hydro.pvd";
constexpr const char* frames_folder = "Dep";
constexpr const char* frame_stem = "Hydro_";

std::string frame_name(std::size_t number) {
  return fmt::format("{}/{}{:06}.vti", frames_folder, frame_stem, number);
}

std::string ledger_line(Series series, std::int64_t step, double time) {
  return fmt::format("{} {} {}\n", series == Series::frames ? "frame" : "image", step, time);
}

bool is_there(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

std::vector<fs::path> files_in(const fs::path& folder) {
  std::error_code none_if_missing;
  return {fs::directory_iterator(folder.empty() ? "." : folder, none_if_missing), fs::directory_iterator()};
}

// The number between `stem` and `suffix`, or -1 if `name` is not made that way.
std::int64_t number_in(std::string_view name, std::string_view stem, std::string_view suffix) {
  if (name.size() < stem.size() + 6 + suffix.size() || !name.starts_with(stem) || !name.ends_with(suffix))
    return -1;
  std::int64_t number = -1;
  const char* end = name.end() - suffix.size();
  return std::from_chars(name.begin() + stem.size(), end, number).ptr == end ? number : -1;
}

}  // namespace

fs::path image_stem(const fs::path& folder) {
  const char* prefix = std::getenv("HYDROC_IMG_PREFIX");
  return folder / fmt::format("{}Image_", prefix == nullptr ? "" : prefix);
}

OutputFolder::OutputFolder(fs::path folder, const Start& start, const Clock& clock,
                           const std::string& dumpline_suffix, Console& console)
    : folder_(std::move(folder)) {
  // Checkpoints go first: should this be cut short, none is left that lacks its frames.
  if (std::error_code ignored;
      !start.is_restart || !fs::equivalent(start.file, folder_ / checkpoint_name, ignored)) {
    for (const char* name : {checkpoint_name, previous_checkpoint_name, stop_name}) set_aside(folder_ / name);
  }
  const bool is_same_run = start.is_restart && read_ledger(start.origin);
  // A start at step 0 writes that step's output itself.
  const bool keeps_output = is_same_run && clock.step > 0;
  if (keeps_output) {
    go_back_to(clock);
  } else {
    frames_.clear();
    images_.clear();
    for (const char* name : {index_name, frames_folder, history_name}) set_aside(folder_ / name);
  }
  set_aside_from(image_stem(folder_), ".png", std::ssize(images_));
  for (const char letter : dumpline_letters) {
    set_aside_from(folder_ / fmt::format("DUMPLINE{}_", letter), dumpline_suffix,
                   keeps_output ? clock.step + 1 : 0);
  }
  if (!aside_.empty()) {
    if (!keeps_output) set_aside(folder_ / ledger_name);
    const std::string what =
        keeps_output ? fmt::format("Files from after step {}", clock.step) : "An earlier run's files";
    console.result("{} are now in {}.", what, aside_.string());
  }
  write_ledger(start.origin);
}

bool OutputFolder::read_ledger(const std::string& origin) {
  std::ifstream file(folder_ / ledger_name);
  std::string line;
  if (!std::getline(file, line) || line != "origin " + origin) return false;
  // A last line without its end was cut short.
  while (std::getline(file, line) && !file.eof()) {
    std::string kind;
    Entry entry;
    if (!(std::istringstream(line) >> kind >> entry.step >> entry.time)) break;
    entries(kind == "frame" ? Series::frames : Series::images).push_back(entry);
  }
  return true;
}

void OutputFolder::write_ledger(const std::string& origin) const {
  std::string text = fmt::format("origin {}\n", origin);
  for (const Entry& entry : frames_) text += ledger_line(Series::frames, entry.step, entry.time);
  for (const Entry& entry : images_) text += ledger_line(Series::images, entry.step, entry.time);
  write_text_file(folder_ / ledger_name, text);
}

// The run had got further than the state that it goes on from. It may now take another course, so what it
// wrote since then is neither kept in the series nor thrown away.
void OutputFolder::go_back_to(const Clock& clock) {
  const auto is_later = [&](const Entry& entry) {
    return entry.step > clock.step || entry.time > clock.time;
  };
  const bool had_frames = !frames_.empty();
  std::erase_if(frames_, is_later);
  std::erase_if(images_, is_later);
  // The index leaves out any frame that the user has removed.
  for (std::size_t number = 0; number < frames_.size(); ++number) {
    if (fs::exists(folder_ / frame_name(number)))
      index_.push_back({frames_[number].time, frame_name(number)});
  }
  if (had_frames) write_frame_index(folder_ / index_name, index_);
  set_aside_from(folder_ / frames_folder / frame_stem, ".vti", std::ssize(frames_), frames_folder);

  const fs::path history = folder_ / history_name;
  const std::uintmax_t bytes = history_bytes_through(history, clock.step);
  if (fs::exists(history) && bytes < fs::file_size(history)) {
    fs::copy_file(history, aside() / history_name);
    fs::resize_file(history, bytes);
  }
}

const fs::path& OutputFolder::aside() {
  for (int number = 1; aside_.empty(); ++number) {
    const fs::path path = folder_ / fmt::format("Earlier_{}", number);
    if (!is_there(path) && fs::create_directory(path)) aside_ = path;
  }
  return aside_;
}

void OutputFolder::set_aside(const fs::path& path, const fs::path& subfolder) {
  if (!is_there(path)) return;
  const fs::path target = aside() / subfolder / path.filename();
  fs::create_directories(target.parent_path());
  std::error_code error;
  fs::rename(path, target, error);
  if (error) throw failure("cannot move {} aside to {}: {}", path.string(), target.string(), error.message());
}

void OutputFolder::set_aside_from(const fs::path& stem, const std::string& suffix, std::int64_t first_number,
                                  const fs::path& subfolder) {
  const std::string start = stem.filename();
  for (const fs::path& path : files_in(stem.parent_path())) {
    if (number_in(path.filename().string(), start, suffix) >= first_number) set_aside(path, subfolder);
  }
}

fs::path OutputFolder::next_path(Series series) const {
  if (series == Series::images) return image_stem(folder_) += fmt::format("{:06}.png", images_.size());
  fs::create_directories(folder_ / frames_folder);
  return folder_ / frame_name(frames_.size());
}

void OutputFolder::add(Series series, const Clock& clock) {
  append_to_file(folder_ / ledger_name, ledger_line(series, clock.step, clock.time));
  if (series == Series::frames) {
    index_.push_back({clock.time, frame_name(frames_.size())});
    write_frame_index(folder_ / index_name, index_);
  }
  entries(series).push_back({clock.step, clock.time});
}

void OutputFolder::sync() const {
  for (const char* name : {ledger_name, history_name}) {
    if (fs::exists(folder_ / name)) sync_file(folder_ / name);
  }
}

}  // namespace hydro
