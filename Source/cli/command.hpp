#pragma once

#include <CLI/CLI.hpp>

#include <functional>

#include "cli/context.hpp"

namespace hydro {

// A subcommand, and what to do if it is the one given. `run` returns the exit status.
struct Command {
  CLI::App* parser;
  std::function<int(Context&)> run;
};

Command run_command(CLI::App& app, Options& options);
Command devices_command(CLI::App& app, Options& options);
Command verify_command(CLI::App& app, Options& options);
Command bench_command(CLI::App& app, Options& options);
Command tune_command(CLI::App& app, Options& options);
Command screen_command(CLI::App& app, Options& options);
Command compare_command(CLI::App& app);
Command diff_command(CLI::App& app);
Command record_failure_command(CLI::App& app, Options& options);

// Options of this group may differ between the ranks of a job. All others must agree.
constexpr const char* per_rank_group = "Device (may differ between ranks)";

// --backend, --device, -u and --threads.
void add_device_options(CLI::App& parser, Options& options);
// --precision, --math, and with `shapes` the options that change only the speed.
void add_variant_options(CLI::App& parser, Options& options, bool shapes = true);
// --json, -v and -q.
void add_report_options(CLI::App& parser, Options& options);

// All of those, and --label.
inline void add_suite_options(CLI::App& parser, Options& options, bool shapes = true) {
  parser.add_option("--label", options.label, "A name for the result, which `hydro compare` shows");
  add_report_options(parser, options);
  add_variant_options(parser, options, shapes);
  add_device_options(parser, options);
}

// Accepts a finite number in [least, most], and unlike CLI11's own range refuses NaN. `unit` is for
// the message.
CLI::Validator number_within(double least, double most, const std::string& unit = "");

}  // namespace hydro
