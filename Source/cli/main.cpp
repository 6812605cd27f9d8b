#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "cli/command.hpp"
#include "io/printable.hpp"
#include "model/build_info.hpp"
#include "model/text.hpp"

namespace hydro {
namespace {

// Each result of a collection repeats its label.
constexpr std::size_t max_label_bytes = 1000;

std::string version_text() {
  const std::string commit = build_info::commit;
  return fmt::format("hydro {}{}\nbuilt by {}, with {}", build_info::version,
                     commit.empty() ? "" : " (" + commit + ")", build_info::compiler, build_info::features);
}

// CLI11 wants the words in reverse, without the program's name. `hydro -i DECK` means `hydro run -i DECK`.
std::vector<std::string> words_to_parse(const std::vector<std::string>& command_line) {
  std::vector<std::string> words(command_line.rbegin(), command_line.rend() - 1);
  // With an unset variable, `--save "$STATE"` would otherwise save nothing and succeed.
  for (std::size_t i = 1; i < command_line.size(); ++i) {
    if (command_line[i].empty()) throw bad_input("the argument after {} is empty", command_line[i - 1]);
  }
  const std::string first = words.empty() ? "" : words.back();
  if (first.starts_with('-') && first != "-h" && first != "--help" && first != "--version")
    words.emplace_back("run");
  return words;
}

std::string help_command(const CLI::App& app) {
  const std::vector<CLI::App*> given = app.get_subcommands();
  return given.empty() ? "hydro --help" : fmt::format("hydro {} --help", given.front()->get_name());
}

// For the first word that the parser had no use for.
Error unknown_word(CLI::App& app) {
  const std::vector<CLI::App*> given = app.get_subcommands();
  const bool has_command = !given.empty();
  const CLI::App& parser = has_command ? *given.front() : app;
  std::vector<std::string> words = app.remaining(true);
  std::erase(words, "--");
  const std::string word = words.empty() ? "--" : words.front();
  const std::string help = help_command(app);
  std::vector<std::string> names;
  if (word.starts_with("--")) {
    for (const CLI::Option* option : parser.get_options()) names.push_back(option->get_name());
  } else if (!has_command) {
    if (std::error_code ignored; std::filesystem::is_regular_file(word, ignored))
      return bad_input("{} is not a command. To run it as a deck, put -i before it", word);
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  }
  if (names.empty()) return bad_input("{} was not expected. `{}` shows the usage", word, help);
  return bad_input(
      "{} is not known, and the nearest is {}. `{}` shows the usage", word,
      nearest_word(word.substr(0, word.find('=')), std::vector<std::string_view>(names.begin(), names.end())),
      help);
}

// Ranks that were told to do different things would wait for each other for ever.
void check_ranks_agree(World& world, const CLI::App* parser) {
  std::string own = parser == nullptr ? "--help" : parser->get_name();
  for (const CLI::Option* option :
       parser == nullptr ? std::vector<const CLI::Option*>{} : parser->get_options()) {
    if (option->get_group() == per_rank_group) continue;
    for (const std::string& value : option->results())
      own += fmt::format(" {} {}", option->get_name(), value);
  }
  const std::string first = world.broadcast(own, 0);
  world.together([&] {
    if (own != first) {
      throw bad_input(
          "ranks may differ only in their device options, but this one has `{}` and rank 0 has `{}`", own,
          first);
    }
  });
}

int dispatch(World& world, const std::vector<std::string>& command_line) {
  CLI::App app("Hydro: a 2D hydrodynamics benchmark for CPUs and GPUs. `hydro -i DECK` runs a simulation.",
               "hydro");
  app.set_version_flag("--version", version_text());
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  app.footer("`hydro COMMAND --help` lists a command's options.");
  Options options;
  const std::vector<Command> commands = {
      run_command(app, options),
      devices_command(app, options),
      verify_command(app, options),
      bench_command(app, options),
      tune_command(app, options),
      screen_command(app, options),
      compare_command(app),
      diff_command(app),
      record_failure_command(app, options),
  };

  const Command* chosen = nullptr;
  world.together([&] {
    try {
      std::vector<std::string> words = words_to_parse(command_line);
      app.parse(words);
    } catch (const CLI::Success& request) {
      if (world.is_root()) app.exit(request);
      return;
    } catch (const CLI::ExtrasError&) {
      throw unknown_word(app);
    } catch (const CLI::ParseError& error) {
      throw bad_input("{}. `{}` shows the usage", error.what(), help_command(app));
    }
    if (options.label.size() > max_label_bytes) {
      throw bad_input("--label has {} bytes, and the limit is {}. Give a shorter one", options.label.size(),
                      max_label_bytes);
    }
    for (const Command& command : commands) {
      if (command.parser->parsed()) chosen = &command;
    }
    if (chosen == nullptr)
      throw bad_input("give a deck with `hydro -i DECK`, or a command. `hydro --help` lists them");
  });
  check_ranks_agree(world, chosen == nullptr ? nullptr : chosen->parser);
  if (chosen == nullptr) return 0;

  Context context{world, options, world.is_root() ? console_for(options) : Console(), command_line};
  const int status = chosen->run(context);
  if (std::ferror(stdout) != 0) throw failure("cannot write to standard output");
  return status;
}

int print_error(const std::exception& error, bool speaks) {
  if (speaks)
    static_cast<void>(std::fprintf(stderr, "hydro: error: %s\n", printable_lines(error.what()).c_str()));
  if (const auto* known = dynamic_cast<const Error*>(&error)) return static_cast<int>(known->status());
  return static_cast<int>(dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? ExitStatus::unavailable
                                                                                 : ExitStatus::failed);
}

// Throws only what other ranks cannot know of, and a loss.
int run_job(World& world, const std::vector<std::string>& command_line) {
  int status = 0;
  try {
    status = dispatch(world, command_line);
  } catch (const SharedError& error) {
    if (world.loss()) throw;
    status = print_error(error, world.is_root());
  }
  // The launcher ends the job when a rank exits with another status than 0, so none may exit before the
  // message is out.
  world.leave();
  return status;
}

// Ranks that could not join cannot talk, so the first speaks for all while the others give it time. The
// second speaks if the first may have seen nothing wrong.
int report_failure_to_join(const std::exception& error) {
  const Launch launch = launch_environment();
  const bool speaks = launch.rank == 0 || (launch.rank == 1 && !launch.root_knows_of_others);
  if (!speaks) std::this_thread::sleep_for(std::chrono::seconds(1));
  return print_error(error, speaks);
}

}  // namespace
}  // namespace hydro

int main(int argc, char** argv) {
  using namespace hydro;
  // A limit on file size should fail the write, which is then reported, and not kill the process.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // An empty value would abort LLVM's OpenMP runtime, which reads it at the first call.
  const char* threads = std::getenv("OMP_NUM_THREADS");
  if (threads != nullptr && *threads == '\0') unsetenv("OMP_NUM_THREADS");
  std::unique_ptr<World> world;
  try {
    world = join_world();
    world->at_loss([](const Loss& loss) { print_error(RanksLost(loss), true); });
    return run_job(*world, {argv, argv + argc});
  } catch (const std::exception& error) {
    if (!world) return report_failure_to_join(error);
    if (world->loss()) {
      // Such as a result that could not be written.
      if (dynamic_cast<const SharedError*>(&error) == nullptr) print_error(error, true);
      world->end_after_loss();
    }
    const int status = print_error(error, true);
    world->abort(status);
    return status;
  }
}
