#include "suite/bench.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "report/references.hpp"
#include "simulation/signals.hpp"
#include "suite/workload.hpp"

namespace hydro {
namespace {

using suite::Measurement;

// Each result repeats the command line, so a collection grows with the square of its sizes.
constexpr std::size_t max_sweep_sizes = 1000;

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
  bool is_profiled = false;

  [[nodiscard]] bool is_collection() const { return is_sweep || all_devices; }
};

std::vector<Parameters> workloads(const suite::Testbed& testbed, const BenchArguments& arguments,
                                  Console& console) {
  const auto of_size = [&](std::int64_t nx, std::int64_t ny) {
    return suite::workload(arguments.problem, nx, ny,
                           arguments.steps > 0 ? arguments.steps : suite::standard_steps);
  };
  if (arguments.size > 0) return {of_size(arguments.size, arguments.size)};
  if (arguments.size_per_rank > 0) {
    const Split split = testbed.platform.split;
    const std::int64_t longer = arguments.size_per_rank * std::max(split.along_x, split.along_y);
    if (longer > max_cells_a_side) {
      throw SharedError(
          bad_input("--size-per-rank gives {} cells a side, and the limit is {}", longer, max_cells_a_side));
    }
    return {of_size(arguments.size_per_rank * split.along_x, arguments.size_per_rank * split.along_y)};
  }
  std::vector<std::int64_t> sizes = arguments.sweep;
  if (sizes.empty()) {
    const Parameters chosen = suite::choose_workload(testbed, arguments.problem, arguments.steps);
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

void print_standings(const std::vector<Measurement>& results, Console& console) {
  const report::Reader reader{suite::benchmark_version, solution_key_names()};
  std::vector<report::Entry> own;
  for (const Measurement& result : results) {
    if (result.record.status != RunStatus::ok || !result.is_verified()) continue;
    const std::string json = packed(suite::Report{}.json_of(result));
    own.push_back(report::parse_entries("this result", json, reader).front());
  }
  const std::vector<std::string> lines = report::standings(own, report::reference_entries(reader));
  if (!lines.empty()) console.line("");
  for (const std::string& line : lines) console.line("{}", line);
}

// Goes on past a failure in a sweep or a tour of the devices, and keeps what it has at a signal, so that no
// verified result is lost.
class Series {
 public:
  Series(Context& context, const BenchArguments& arguments)
      : context_(context), arguments_(arguments), watch_(context.world, context.console) {}

  void measure(const CoreShare& cores, const DeviceRequest& request) {
    suite::Testbed testbed{unopened(request), {}};
    std::vector<Parameters> all;
    peaks_.reset();
    attempt(testbed, suite::workload(arguments_.problem, 0, 0, 0), [&] {
      testbed = open_testbed(context_, cores, request);
      testbed.watch = &watch_;
      if (arguments_.size_per_rank > 0) testbed.platform.split = suite::square_split(testbed.platform);
      all = workloads(testbed, arguments_, context_.console);
    });
    for (const Parameters& work : all) {
      if (!is_stopped()) attempt(testbed, work, [&] { measure(testbed, work); });
    }
  }

  // Only work that a signal has cut short counts, so that the results always show what is missing.
  [[nodiscard]] bool is_stopped() const {
    return !results_.empty() && results_.back().record.status == RunStatus::stopped;
  }

  // Gives the exit status.
  int finish() {
    write_report(context_, [&](const suite::Report& report) {
      arguments_.is_collection() ? report.write(results_) : report.write(results_.front());
    });
    if (arguments_.is_collection()) print_summary();
    if (context_.console.verbosity() >= Verbosity::normal) print_standings(results_, context_.console);
    if (is_stopped()) context_.console.result("Not finished: {}", results_.back().record.reason);
    if (error_) throw SharedError(*error_);
    if (!is_stopped()) return 0;
    const int signal = watch_.signal();
    return results_.front().is_verified() ? exit_status_after(signal) : exit_status_without_result(signal);
  }

 private:
  // All that is known of a device on a tour before it is opened.
  static Platform unopened(const DeviceRequest& request) {
    Platform platform;
    RankInfo& rank = platform.ranks.emplace_back();
    rank.host = host_name();
    rank.backend = request.backend;
    rank.device = "device " + request.device;
    return platform;
  }

  void attempt(const suite::Testbed& testbed, const Parameters& work, const std::function<void()>& action) {
    const std::optional<suite::Interruption> interruption = suite::attempt(context_.world, action);
    if (!interruption) return;
    if (interruption->status == RunStatus::failed) {
      const bool is_open = testbed.watch != nullptr;
      if (!(is_open ? arguments_.is_collection() : arguments_.all_devices))
        throw SharedError(interruption->error);
      note(interruption->error);
    }
    results_.push_back(suite::unmeasured(*interruption, testbed.platform, work));
  }

  void measure(const suite::Testbed& testbed, const Parameters& work) {
    context_.console.line("");
    Measurement result = suite::bench(testbed, work, arguments_.repeats, arguments_.soak_s,
                                      arguments_.is_profiled, context_.console);
    if (result.has_failed()) {
      note(failure("{}", result.record.reason));
    } else if (!arguments_.no_roofline) {
      if (!peaks_ && !watch_.should_stop()) measure_peaks(testbed.platform);
      result.peaks = peaks_;
    }
    suite::print_measurement(result, context_.console);
    results_.push_back(std::move(result));
  }

  // The score stands without them.
  void measure_peaks(const Platform& platform) {
    const std::optional<suite::Interruption> interruption =
        suite::attempt(context_.world, [&] { peaks_ = suite::measure_peaks(platform); });
    if (!interruption) return;
    const Error& error = interruption->error;
    context_.console.item("roofline", fmt::format("not available: {}", error.what()));
    if (error.status() != ExitStatus::unavailable)
      note(failure("while measuring the roofline: {}", error.what()));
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
                            suite::score_in_words(result), record.ranks[0].backend,
                            record.ranks[0].device_index, record.ranks[0].device);
    }
  }

  Context& context_;
  const BenchArguments& arguments_;
  suite::Watch watch_;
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
    series.measure(cores, request);
    if (series.is_stopped()) break;
  }
  return series.finish();
}

}  // namespace

Command bench_command(CLI::App& app, Options& options) {
  auto arguments = std::make_shared<BenchArguments>();
  CLI::App* parser = app.add_subcommand("bench", "Time a fixed amount of work, and check every cell of it");
  const CLI::Validator is_size = number_within(least_cells_a_side, max_cells_a_side);
  parser->add_option("--size", arguments->size, "N by N cells. Default: a size that suits the device")
      ->transform(is_size);
  parser->add_option("--size-per-rank", arguments->size_per_rank, "N by N cells for each rank (weak scaling)")
      ->transform(is_size)
      ->excludes("--size");
  const auto set_sweep = [arguments, is_size](const std::vector<std::string>& words) {
    arguments->is_sweep = true;
    if (words.size() > max_sweep_sizes) {
      throw CLI::ValidationError(
          "--sweep", fmt::format("{} sizes are over the limit of {}. Split them among several commands",
                                 words.size(), max_sweep_sizes));
    }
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
      ->transform(number_within(0.001, 1e7, "seconds"))
      ->excludes("--repeats", "--sweep");
  CLI::Option* all_devices =
      parser->add_flag("--all-devices", arguments->all_devices, "Each device in turn, or each of --backend");
  parser->add_flag("--no-roofline", arguments->no_roofline, "Do not measure the device's peak rates");
  parser->add_flag("--profile", arguments->is_profiled, "Time each phase and kernel of the repeats");
  add_suite_options(*parser, options);
  all_devices->excludes("--device", "-u");
  return {parser, [arguments](Context& context) { return bench(context, *arguments); }};
}

}  // namespace hydro
