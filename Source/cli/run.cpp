#include "simulation/run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <memory>

#include "cli/command.hpp"
#include "input/deck.hpp"
#include "io/files.hpp"
#include "io/state_file.hpp"
#include "model/build_info.hpp"
#include "model/memory.hpp"
#include "model/problems.hpp"
#include "model/storage.hpp"
#include "simulation/checkpoints.hpp"
#include "simulation/outputs.hpp"
#include "simulation/progress.hpp"
#include "simulation/signals.hpp"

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
  std::string text;
  world.on_root([&] {
    if (arguments.deck.empty() && arguments.overrides.empty()) throw bad_input("give a deck with -i DECK");
    if (!arguments.deck.empty()) text = read_deck_file(arguments.deck);
  });
  text = world.broadcast(text, 0);
  Deck deck;
  world.together([&] {
    deck = parse_deck(text, arguments.deck.empty() ? "--set" : arguments.deck, arguments.overrides);
  });
  return deck;
}

// A slip of the fingers must not write a result over an input.
void check_distinct_files(const RunArguments& arguments, const std::string& json) {
  namespace fs = std::filesystem;
  const auto check = [](const char* flag, const fs::path& a, const char* other_flag, const fs::path& b) {
    std::error_code ignored;
    const auto resolved = [&](const fs::path& path) {
      return fs::weakly_canonical(fs::absolute(path), ignored);
    };
    if (!a.empty() && !b.empty() && !fs::is_other(a, ignored) && resolved(a) == resolved(b)) {
      throw bad_input("{} and {} name the same file, {}", flag, other_flag, a.string());
    }
  };
  check("--json", json, "-i", arguments.deck);
  check("--json", json, "--load", arguments.options.load);
  check("--json", json, "--save", arguments.options.save);
  check("--save", arguments.options.save, "-i", arguments.deck);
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
  console.item("variant", describe_variant(context.options.variant));
  console.result("The deck is valid. Nothing was run or written.");
  return 0;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::strchr("_-./", letter) != nullptr;
  };
  if (std::all_of(text.begin(), text.end(), is_plain)) return text;
  std::string quoted;
  for (const char letter : text) quoted += letter == '\'' ? std::string(R"('\'')") : std::string(1, letter);
  return fmt::format("'{}'", quoted);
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

void print_outcome(const RunOutcome& outcome, Console& console) {
  console.item("end",
               fmt::format("{} at step {}, t = {}", outcome.reason, outcome.clock.step, outcome.clock.time));
  console.item("state hash", hash_text(outcome.survey->hash));
  if (outcome.status == RunStatus::stopped) {
    const std::string file = outcome.saved_to.string();
    console.result("The run was {}, and its state is in {}. To go on, run the same command {}.",
                   outcome.reason, file,
                   outcome.parameters.chkpt ? "again" : "with --load " + shell_word(file));
  }
  print_speed(outcome.timing, console);
}

int run(Context& context, RunArguments& arguments, bool has_schedule) {
  World& world = context.world;
  if (!arguments.dry_run) catch_stop_signals();
  const Deck deck = read_deck(world, arguments);
  world.on_root([&] { check_distinct_files(arguments, context.options.json); });
  const std::filesystem::path& folder = arguments.options.folder;
  if (!arguments.dry_run && chain_has_ended(world, deck.parameters, folder)) {
    context.console.result("Found {}: this run has reached its end. To go further, remove that file.",
                           (folder / stop_name).string());
    return 0;
  }
  arguments.options.limit = find_wall_limit(world, arguments.max_time, context.console);
  print_deck(context, deck, arguments);
  if (arguments.dry_run) return dry_run(context);

  prepare_folder(world, deck.parameters, arguments);
  check_json_destination(context);
  Platform platform = open_platform(context);
  print_platform(platform, context.console);
  if ((deck.parameters.tasked || deck.parameters.taskeddep) && !has_schedule) {
    if (world.size() == 1 && platform.device.has_graphs) {
      platform.variant.schedule = Schedule::graph;
    } else {
      context.console.item("note", "tasked has no effect: the graph schedule is for one rank on cpu or cuda");
    }
  }

  const RunOutcome record = simulate(platform, deck.parameters, arguments.options, context.console);
  world.on_root([&] {
    if (!context.options.json.empty())
      write_json(context.options.json, result_json(record, context.command_line));
  });
  if (record.status == RunStatus::failed) throw SharedError(failure("{}", record.reason));
  print_outcome(record, context.console);
  // The launcher ends the job when a rank exits with a signal's status, so none may before the text is out.
  world.barrier();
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
  parser->add_option("--load", arguments->options.load, "Start from this state file")->type_name("FILE.h5");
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
      ->transform(number_within(0.001, 1e9));
  parser->add_flag("--dry-run", arguments->dry_run, "Check the deck and print the plan, without running it");
  add_report_options(*parser, options);
  add_variant_options(*parser, options);
  add_device_options(*parser, options);
  return {parser, [arguments, parser](Context& context) {
            return run(context, *arguments, parser->count("--schedule") > 0);
          }};
}

}  // namespace hydro
