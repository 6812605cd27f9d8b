#include "simulation/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "input/inherited_keys.hpp"
#include "io/files.hpp"
#include "io/output_file.hpp"
#include "io/scale.hpp"
#include "io/state_file.hpp"
#include "model/build_info.hpp"
#include "model/problems.hpp"
#include "model/storage.hpp"
#include "model/text.hpp"
#include "simulation/folder_names.hpp"
#include "simulation/job_profile.hpp"
#include "simulation/outputs.hpp"
#include "simulation/progress.hpp"
#include "simulation/signals.hpp"
#include "simulation/stop_file.hpp"
#include "system/memory.hpp"

namespace hydro {
namespace {

struct RunArguments {
  std::string deck;
  std::vector<std::string> overrides;
  bool dry_run = false;
  double max_time = 0;
  RunOptions options;
};

Deck read_deck(World& world, const RunArguments& arguments) {
  const std::string load = arguments.options.load;
  const bool has_keys = !arguments.deck.empty() || !arguments.overrides.empty();
  std::string text;
  std::string inherited;
  world.on_root([&] {
    if (!has_keys && load.empty()) throw bad_input("give a deck with -i DECK");
    if (!arguments.deck.empty()) text = read_deck_file(arguments.deck);
    try {
      if (!load.empty()) inherited = keys_in_state(load);
    } catch (const Error&) {
      // The start says what is wrong with the file, and what a chain of jobs can do without it.
      if (!has_keys) throw;
    }
  });
  text = world.broadcast(text, 0);
  inherited = world.broadcast(inherited, 0);
  Deck deck;
  world.together([&] {
    const std::string name = !arguments.deck.empty() ? arguments.deck : has_keys ? "--set" : load;
    deck = parse_deck_over(inherited, load, text, name, arguments.overrides);
    check_image_limits(deck.parameters);
  });
  return deck;
}

// No file may serve twice, except that a state may replace the one that it goes on from.
void check_distinct_files(const Context& context, const Parameters& parameters,
                          const RunArguments& arguments) {
  const RunOptions& options = arguments.options;
  const NamedFile deck{"-i", arguments.deck};
  const NamedFile load{"--load", options.load};
  const NamedFile save{"--save", options.save};
  const NamedFile json{"--json", context.options.json == "-" ? "" : context.options.json};
  for (const NamedFile& other : {deck, load, save}) check_distinct(json, other);
  check_distinct(save, deck);
  if (!uses_folder(parameters)) return;

  const auto is_named = [&](const NamedFile& file, const char* name) {
    return behind_links(file.path) == behind_links(options.folder / name);
  };
  for (const NamedFile& file : {deck, load, save, json}) {
    if (file.path.empty() || !is_folder_name(file.path, options.folder, context.world)) continue;
    const bool is_load = file.option == load.option;
    const bool is_spare_checkpoint =
        !takes_checkpoints(parameters) && (is_load || file.option == save.option) &&
        (is_named(file, checkpoint_name) || is_named(file, previous_checkpoint_name));
    if (is_spare_checkpoint || (is_load && is_named(file, checkpoint_name))) continue;
    throw bad_input(
        "{} {} has a name that this run needs in its output folder. {}, or use another --output-dir",
        file.option, file.path.string(),
        is_load || file.option == deck.option ? "Rename the file" : "Give another name");
  }
}

void print_deck(Context& context, const Deck& deck, const RunArguments& arguments) {
  const Parameters& parameters = deck.parameters;
  Console& console = context.console;
  std::optional<Decomposition> decomposition;
  context.world.together(
      [&] { decomposition.emplace(parameters, context.world.size(), context.options.split); });
  const Split split = decomposition->split();
  double bytes = 0;
  for (int rank = 0; rank < context.world.size(); ++rank) {
    bytes += block_bytes(decomposition->block(rank), context.options.variant);
  }
  std::vector<std::string> ends;
  if (parameters.tend != no_time_limit) ends.push_back(fmt::format("t = {}", parameters.tend));
  if (parameters.nstepmax != no_step_limit) ends.push_back(fmt::format("step {}", parameters.nstepmax));

  console.line("Hydro {}", build_info::version);
  const std::filesystem::path& load = arguments.options.load;
  console.item("problem", load.empty() ? describe_problem(parameters) : "the state in " + load.string());
  console.item(
      "grid",
      fmt::format(
          "{} x {} = {} cells{}", parameters.nx, parameters.ny, parameters.nx * parameters.ny,
          split == Split{1, 1} ? "" : fmt::format(", in {} x {} blocks", split.along_x, split.along_y)));
  console.item("memory", bytes_in_words(bytes));
  console.item("until", fmt::format("{}", fmt::join(ends, " or ")));
  if (const WallLimit& limit = arguments.options.limit; !limit.source.empty()) {
    console.item("time limit", fmt::format("{:.0f} s, from {}", std::max(limit.seconds, 0.0), limit.source));
  }
  if (uses_folder(parameters)) console.item("output", describe_outputs(parameters, arguments.options.folder));
  if (!deck.idle_keys.empty()) console.item("no effect", fmt::format("{}", fmt::join(deck.idle_keys, ", ")));
  for (const std::string& note : deck.notes) console.item("note", note);
}

// A deck is often checked on a login node, which has neither the device nor the memory.
int dry_run(Context& context) {
  Console& console = context.console;
  try {
    const Platform platform = open_platform(context);
    print_platform(platform, console);
    console.item("available", fmt::format("{} on this device", bytes_in_words(platform.device.memory_bytes)));
  } catch (const SharedError& error) {
    if (error.status() != ExitStatus::unavailable) throw;
    console.item("device", fmt::format("none here: {}", error.what()));
  }
  console.item("variant", describe_variant(as_asked(context.options.variant)));
  console.result("The deck is valid. Nothing was run or written.");
  return 0;
}

// A plain run writes nothing unless it is stopped, and so may start in a folder that is read-only.
void prepare_folder(World& world, const Parameters& parameters, const RunArguments& arguments) {
  const RunOptions& options = arguments.options;
  const bool plans_to_stop = arguments.max_time > 0 && options.save.empty();
  world.on_root([&] {
    if (plans_to_stop) require_state_files(world);
    if (plans_to_stop || uses_folder(parameters) || !options.folder.empty()) make_folder(options.folder);
  });
}

// A job that took no step must not put its result in place of the one with the chain's last speed.
bool is_already_reported(const RunOutcome& outcome, const std::string& json) {
  if (!outcome.found_stop || !outcome.totals || json == "-" || is_stream(json)) return false;
  const std::optional<ResultSummary> there = read_result_summary(json);
  return there && there->kind == "run" && there->state_hash == hash_text(outcome.totals->hash) &&
         there->status == (outcome.status == RunStatus::ok ? "ok" : "stopped");
}

void print_outcome(const RunOutcome& outcome, const std::filesystem::path& folder, Console& console) {
  console.item("end",
               fmt::format("{} at step {}, t = {}", outcome.reason, outcome.clock.step, outcome.clock.time));
  console.item("state hash", hash_text(outcome.totals->hash));
  if (outcome.found_stop) {
    console.result("Found {}: {}.", (folder / stop_name).string(),
                   outcome.status == RunStatus::ok
                       ? "this run has reached its end"
                       : "this run is held before its end. To go on, remove that file");
    return;
  }
  if (outcome.status == RunStatus::stopped) {
    const std::string file = outcome.saved_to.string();
    console.result("The run was {}, and its state is in {}. To go on, run the same command {}.",
                   outcome.reason, file,
                   outcome.parameters.chkpt ? "again" : "with --load " + shell_word(file));
  }
  print_profile(outcome, console);
  // HydroBench's scripts take the last line with "step" in it.
  if (!outcome.last_progress.empty()) console.line("{}", outcome.last_progress);
  print_speed(outcome, console);
}

int run(Context& context, RunArguments& arguments) {
  World& world = context.world;
  if (!arguments.dry_run) catch_stop_signals();
  const Deck deck = read_deck(world, arguments);
  world.on_root([&] { check_distinct_files(context, deck.parameters, arguments); });
  arguments.options.limit = find_wall_limit(world, arguments.max_time, context.console);
  print_deck(context, deck, arguments);
  if (arguments.dry_run) return dry_run(context);

  prepare_folder(world, deck.parameters, arguments);
  check_json_destination(context);
  const Platform platform = open_platform(context);
  print_platform(platform, context.console);

  const RunOutcome record = simulate(platform, deck.parameters, arguments.options, context.console);
  world.on_first_survivor([&] {
    write_report_here(context, [&](const suite::Report& report) {
      if (report.loss || !is_already_reported(record, report.destination))
        report.publish(result_json(record, report.command));
    });
    write_stop_if_due(record, deck.is_hydrobench, arguments.options.folder, context.console);
  });
  if (record.status == RunStatus::failed) throw SharedError(failure("{}", record.reason));
  print_outcome(record, arguments.options.folder, context.console);
  return exit_status_after(record.signal);
}

}  // namespace

Command run_command(CLI::App& app, Options& options) {
  auto arguments = std::make_shared<RunArguments>();
  CLI::App* parser = app.add_subcommand("run", "Run the simulation that a deck describes");
  parser->add_option("-i,--input", arguments->deck, "The deck")->type_name("DECK");
  parser->add_option("--set", arguments->overrides, "Set a key, over the deck; may repeat")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->take_all();
  parser
      ->add_option("--load", arguments->options.load, "Start from this state file, with its grid and physics")
      ->type_name("FILE.h5");
  parser->add_option("--save", arguments->options.save, "Write the last state to this file")
      ->type_name("FILE.h5");
  parser
      ->add_option("--output-dir", arguments->options.folder,
                   "For frames, images and checkpoints. Default: the current directory")
      ->type_name("DIR");
  parser
      ->add_option("--max-time", arguments->max_time,
                   "Save the state and stop within this wall time. Default: the batch job's limit")
      ->type_name("SECONDS")
      ->transform(number_within(0.001, 1e9, "seconds"));
  parser->add_flag("--dry-run", arguments->dry_run, "Check the deck and print the plan, without running it");
  parser->add_flag("--profile", arguments->options.is_profiled, "Time each phase and kernel");
  add_report_options(*parser, options);
  add_variant_options(*parser, options);
  add_device_options(*parser, options);
  return {parser, [arguments](Context& context) { return run(context, *arguments); }};
}

}  // namespace hydro
