#include "suite/bench.hpp"

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "simulation/signals.hpp"
#include "suite/workload.hpp"

namespace hydro {
namespace {

using suite::Measurement;

struct BenchArguments {
  std::string problem = "waves";
  std::int64_t size = 0;
  std::int64_t size_per_rank = 0;
  std::int64_t steps = 0;
  std::vector<std::int64_t> sweep;
  int repeats = suite::standard_repeats;
  double soak_s = 0;
  bool is_sweep = false;
  bool all_devices = false;
  bool no_roofline = false;

  [[nodiscard]] bool is_collection() const { return is_sweep || all_devices; }
};

std::vector<Parameters> workloads(const Platform& platform, const BenchArguments& arguments,
                                  Console& console) {
  const auto of_size = [&](std::int64_t nx, std::int64_t ny) {
    return suite::workload(arguments.problem, nx, ny,
                           arguments.steps > 0 ? arguments.steps : suite::standard_steps);
  };
  if (arguments.size > 0) return {of_size(arguments.size, arguments.size)};
  if (arguments.size_per_rank > 0) {
    const Split split = platform.split;
    const std::int64_t longer = arguments.size_per_rank * std::max(split.along_x, split.along_y);
    if (longer > max_cells_a_side) {
      throw SharedError(
          bad_input("--size-per-rank gives {} cells a side, and the limit is {}", longer, max_cells_a_side));
    }
    return {of_size(arguments.size_per_rank * split.along_x, arguments.size_per_rank * split.along_y)};
  }
  std::vector<std::int64_t> sizes = arguments.sweep;
  if (sizes.empty()) {
    const Parameters chosen = suite::choose_workload(platform, arguments.problem, arguments.steps);
    if (!arguments.is_sweep) {
      console.item("chosen",
                   fmt::format("--size {} --steps {}, to suit the device", chosen.nx, chosen.nstepmax));
      return {chosen};
    }
    sizes = suite::sizes_up_to(chosen.nx);
  }
  std::vector<Parameters> all;
  all.reserve(sizes.size());
  for (const std::int64_t size : sizes) all.push_back(of_size(size, size));
  return all;
}

// The CPU comes last, because its threads get pinned, and a runtime that starts later would inherit that.
std::vector<DeviceRequest> every_device(Context& context) {
  if (context.world.size() > 1)
    throw SharedError(bad_input("--all-devices takes them in turn, so start it without a launcher"));
  const std::string& only = context.options.request.backend;
  std::vector<DeviceRequest> requests;
  for (const Runtime& runtime : runtimes()) {
    if (!only.empty() && runtime.name != only) continue;
    try {
      for (const Device& device : runtime.list()) {
        if (device.has_double) {
          requests.push_back({runtime.name, std::to_string(device.index), {}});
        } else {
          context.console.item("left out", fmt::format("{}: it has no double precision", device.name));
        }
      }
    } catch (const Error& error) {
      if (!only.empty()) throw;
      context.console.item("left out", fmt::format("{}: {}", runtime.name, error.what()));
    }
  }
  if (requests.empty()) throw unavailable("{} has no device with double precision", only);
  std::stable_partition(requests.begin(), requests.end(),
                        [](const DeviceRequest& one) { return one.backend != "cpu"; });
  return requests;
}

// Goes on past a failure in a sweep or a tour of the devices, so that the rest of the results are not lost.
class Series {
 public:
  Series(Context& context, const BenchArguments& arguments) : context_(context), arguments_(arguments) {}

  void measure(suite::Rig rig) {
    if (arguments_.size_per_rank > 0) rig.platform.split = suite::square_split(rig.platform);
    peaks_.reset();
    std::vector<Parameters> all;
    attempt(rig, suite::workload(arguments_.problem, 0, 0, 0),
            [&] { all = workloads(rig.platform, arguments_, context_.console); });
    for (const Parameters& work : all) attempt(rig, work, [&] { measure(rig, work); });
  }

  [[nodiscard]] int signal() const { return results_.empty() ? 0 : results_.back().signal; }

  void finish() {
    write_report(context_, [&](const suite::Report& report) {
      arguments_.is_collection() ? report.write(results_) : report.write(results_.front());
    });
    if (arguments_.is_collection()) print_summary();
    if (error_) throw SharedError(*error_);
  }

 private:
  void attempt(const suite::Rig& rig, const Parameters& work, const std::function<void()>& action) {
    try {
      action();
    } catch (const SharedError& error) {
      if (!arguments_.is_collection()) throw;
      results_.push_back(suite::refused(rig.platform, work, error.what()));
      note(error);
    }
  }

  void measure(const suite::Rig& rig, const Parameters& work) {
    context_.console.line("");
    Measurement result = suite::bench(rig, work, arguments_.repeats, arguments_.soak_s, context_.console);
    if (!result.is_verified()) {
      note(failure("{}", result.record.reason));
    } else if (!arguments_.no_roofline) {
      try {
        result.peaks = peaks_ = peaks_ ? peaks_ : suite::measure_peaks(rig.platform);
      } catch (const SharedError& error) {
        if (error.status() != ExitStatus::unavailable) throw;
        context_.console.item("roofline", fmt::format("not available: {}", error.what()));
      }
    }
    suite::print_measurement(result, context_.console);
    results_.push_back(std::move(result));
  }

  // A wrong answer matters more than a device that was not to be had.
  void note(const Error& error) {
    if (arguments_.is_collection()) context_.console.warning(error.what());
    if (!error_ || error.status() < error_->status()) error_ = error;
  }

  void print_summary() {
    context_.console.line("\n{:>20} {:>22}  {}", "cells", "verified MC/s", "device");
    for (const Measurement& result : results_) {
      const RunRecord& record = result.record;
      context_.console.line("{:>20} {:>22}  {} {}: {}",
                            fmt::format("{} x {}", record.parameters.nx, record.parameters.ny),
                            result.is_verified() ? spread_in_words(suite::spread_of(result.rates)) : "failed",
                            record.ranks[0].backend, record.ranks[0].device_index, record.ranks[0].device);
    }
  }

  Context& context_;
  const BenchArguments& arguments_;
  std::vector<Measurement> results_;
  std::optional<Peaks> peaks_;
  std::optional<Error> error_;
};

int bench(Context& context, const BenchArguments& arguments) {
  check_json_destination(context);
  const CoreShare cores = claim_cores(context);
  Series series(context, arguments);
  for (const DeviceRequest& request :
       arguments.all_devices ? every_device(context) : std::vector{context.options.request}) {
    if (arguments.all_devices) context.console.line("");
    series.measure(open_rig(context, cores, request));
    if (series.signal() != 0) break;
  }
  series.finish();
  return exit_status_after(series.signal());
}

}  // namespace

Command bench_command(CLI::App& app, Options& options) {
  auto arguments = std::make_shared<BenchArguments>();
  CLI::App* parser = app.add_subcommand("bench", "Time a fixed amount of work, and check every cell of it");
  const CLI::Validator is_size = number_within(ghost_depth, max_cells_a_side);
  parser->add_option("--size", arguments->size, "N by N cells. Default: a size that suits the device")
      ->transform(is_size);
  parser->add_option("--size-per-rank", arguments->size_per_rank, "N by N cells for each rank (weak scaling)")
      ->transform(is_size)
      ->excludes("--size");
  const auto set_sweep = [arguments, is_size](const std::vector<std::string>& words) {
    arguments->is_sweep = true;
    for (std::string word : words) {
      if (word.empty()) continue;
      if (!is_size(word).empty() || word.find_first_not_of("0123456789") != std::string::npos) {
        throw CLI::ValidationError("--sweep",
                                   fmt::format("{} is not a size from 2 to {}", word, max_cells_a_side));
      }
      arguments->sweep.push_back(std::stoll(word));
    }
  };
  parser
      ->add_option_function<std::vector<std::string>>(
          "--sweep", set_sweep, "These sizes in turn. Without a list: 250, 500, 1000 ... up to the default")
      ->type_name("[N,N,...]")
      ->delimiter(',')
      ->expected(0, -1)
      ->take_all()
      ->excludes("--size", "--size-per-rank");
  parser->add_option("--problem", arguments->problem, "waves (the default), or HydroBench's blast")
      ->transform(CLI::IsMember({"waves", "blast"}, CLI::ignore_case));
  parser
      ->add_option("--steps", arguments->steps,
                   "Steps of each repeat. Default: 100, unless the size is chosen too")
      ->transform(number_within(1, 100'000));
  parser->add_option("--repeats", arguments->repeats, "Timed repeats. Default: 5")
      ->transform(number_within(1, 100'000));
  parser->add_option("--soak", arguments->soak_s, "Repeat for this long, to show throttling and rare errors")
      ->type_name("SECONDS")
      ->transform(number_within(0.001, 1e7))
      ->excludes("--repeats", "--sweep");
  CLI::Option* all_devices =
      parser->add_flag("--all-devices", arguments->all_devices, "Each device in turn, or each of --backend");
  parser->add_flag("--no-roofline", arguments->no_roofline, "Do not measure the device's peak rates");
  add_suite_options(*parser, options);
  all_devices->excludes("--device", "-u");
  return {parser, [arguments](Context& context) { return bench(context, *arguments); }};
}

}  // namespace hydro
