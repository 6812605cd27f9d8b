#include "simulation/outputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "io/dumpline.hpp"
#include "io/files.hpp"
#include "io/frame.hpp"
#include "io/history.hpp"
#include "io/image.hpp"
#include "io/png_file.hpp"
#include "simulation/progress.hpp"

namespace hydro {
namespace {

namespace fs = std::filesystem;

Interval frame_interval(const Parameters& parameters) {
  return parameters.on_output ? Interval{parameters.noutput, parameters.dtoutput} : Interval{};
}

Interval image_interval(const Parameters& parameters) { return {parameters.nimage, parameters.dtimage}; }

std::vector<std::string_view> output_kinds(const Parameters& parameters) {
  std::vector<std::string_view> kinds;
  if (frame_interval(parameters).is_set()) kinds.emplace_back("frames");
  if (image_interval(parameters).is_set()) kinds.emplace_back("images");
  if (parameters.ndumpline >= 0) kinds.emplace_back("one row as text");
  if (parameters.nhistory > 0) kinds.emplace_back("history");
  if (takes_checkpoints(parameters)) kinds.emplace_back("checkpoints");
  return kinds;
}

}  // namespace

bool uses_folder(const Parameters& parameters) { return !output_kinds(parameters).empty(); }

std::string describe_outputs(const Parameters& parameters, const fs::path& folder) {
  return fmt::format("{} in {}", fmt::join(output_kinds(parameters), ", "),
                     folder.empty() ? "the current directory" : folder.string());
}

void check_outputs(const Parameters& parameters, const fs::path& folder) {
  if (image_interval(parameters).is_set()) {
    require_png_files();
    make_folder(image_stem(folder).parent_path());
  }
  if (parameters.ndumpline >= 0 && dumpline_suffix(World()).find('/') != std::string::npos) {
    throw bad_input("HYDROC_DUMPEXT is part of a file's name, and cannot hold a /");
  }
}

Outputs::Outputs(const Solver& solver, const fs::path& folder, const Start& start, Console& console)
    : solver_(solver), world_(solver.state().world), console_(console) {
  const Parameters& parameters = solver.state().parameters;
  if (!uses_folder(parameters)) return;
  world_.on_root([&] { folder_.emplace(folder, start, solver.clock(), dumpline_suffix(world_), console); });

  add_series(OutputFolder::Series::frames, frame_interval(parameters), write_frame);
  add_series(OutputFolder::Series::images, image_interval(parameters), write_image);
  add({parameters.nhistory}, [this, path = folder / OutputFolder::history_name] {
    append_history(path, solver_.state());
    return path;
  });
  if (parameters.ndumpline > solver.clock().step || (parameters.ndumpline == 0 && solver.clock().step == 0)) {
    const auto write = [this, folder] {
      write_dumpline(folder, solver_.state());
      return folder / "DUMPLINE*";
    };
    outputs_.push_back({Interval{}, write, Mark{parameters.ndumpline}});
  }
}

void Outputs::add(Interval interval, std::function<fs::path()> write) {
  if (!interval.is_set()) return;
  // The run that saved a later step has also written its output.
  const Clock& clock = solver_.clock();
  outputs_.push_back({interval, std::move(write), clock.step == 0 ? Mark{0} : interval.next_after(clock)});
}

void Outputs::add_series(OutputFolder::Series series, Interval interval,
                         void (*write)(const fs::path&, const State&)) {
  add(interval, [this, series, write] {
    std::string path;
    world_.on_root([&] { path = folder_->next_path(series); });
    path = world_.broadcast(path, 0);
    write(path, solver_.state());
    world_.on_root([&] { folder_->add(series, solver_.clock()); });
    return path;
  });
}

Mark Outputs::next_mark() const {
  Mark mark;
  for (const Output& output : outputs_) mark = earlier(mark, output.next);
  return mark;
}

void Outputs::write_due() {
  const Clock& clock = solver_.clock();
  for (Output& output : outputs_) {
    if (!output.next.is_reached(clock)) continue;
    const Stopwatch stopwatch;
    const fs::path path = output.write();
    print_write(path, clock, stopwatch.seconds(), console_);
    output.next = output.interval.next_after(clock);
  }
}

void Outputs::sync() {
  world_.on_root([&] {
    if (folder_) folder_->sync();
  });
}

}  // namespace hydro
