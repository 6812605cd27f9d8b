#include "suite/verify.hpp"

#include "cli/command.hpp"
#include "suite/reports.hpp"

namespace hydro {
namespace {

int verify(Context& context) {
  check_json_destination(context);
  const suite::Rig rig = open_rig(context, claim_cores(context), context.options.request);
  const suite::Verification verification = suite::verify(rig, context.console);
  write_report(context, [&](const suite::Report& report) { report.write(verification); });
  const RunRecord& record = verification.record;
  if (record.status == RunStatus::failed) throw SharedError(failure("{}", record.reason));
  context.console.result("Verified: {}, with {}", record.reason, describe_variant(record.variant));
  return 0;
}

}  // namespace

Command verify_command(CLI::App& app, Options& options) {
  CLI::App* parser = app.add_subcommand("verify", "Check the physics on a device against exact solutions");
  add_suite_options(*parser, options);
  return {parser, verify};
}

}  // namespace hydro
