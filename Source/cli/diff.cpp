#include <algorithm>
#include <memory>

#include "cli/command.hpp"
#include "io/state_file.hpp"

namespace hydro {
namespace {

struct DiffArguments {
  std::string file;
  std::string reference;
  double tolerance = 0;
};

int diff(Context& context, const DiffArguments& arguments) {
  Console& console = context.console;
  context.world.on_root([&] {
    const auto [errors, times] = compare_states(arguments.file, arguments.reference);
    for (std::size_t f = 0; f < errors.size(); ++f)
      console.result("{:<11} {:.3e}", field_names[f], errors[f]);
    if (times[0] && times[1]) console.result("{:<11} {} and {}", "time", *times[0], *times[1]);
    const double largest = *std::max_element(errors.begin(), errors.end());
    if (largest > arguments.tolerance) {
      throw failure("the states differ by {:.3e}, which is over the tolerance of {}", largest,
                    arguments.tolerance);
    }
  });
  return 0;
}

}  // namespace

Command diff_command(CLI::App& app) {
  auto arguments = std::make_shared<DiffArguments>();
  CLI::App* parser = app.add_subcommand("diff", "Print each field's error between two state files");
  parser->add_option("file", arguments->file, "A state file")->required();
  parser->add_option("reference", arguments->reference, "The state file that gives the scales")->required();
  parser->add_option("--tolerance", arguments->tolerance, "Exit 1 if an error is above this. Default: 0")
      ->check(number_within(0, 1e300));
  return {parser, [arguments](Context& context) { return diff(context, *arguments); }};
}

}  // namespace hydro
