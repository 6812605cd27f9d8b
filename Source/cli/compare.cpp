#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <memory>
#include <set>

#include "cli/command.hpp"
#include "io/output_file.hpp"
#include "io/printable.hpp"
#include "io/result.hpp"
#include "report/page.hpp"
#include "report/references.hpp"
#include "report/screen_tables.hpp"
#include "report/tables.hpp"
#include "suite/workload.hpp"

namespace hydro {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_findings_on_top = 10;

struct CompareArguments {
  std::vector<std::string> files;
  std::string html;
  std::string format = "table";
  std::optional<std::string> baseline;
  double tolerance_percent = 5;
  bool is_strict = false;
  bool has_references = false;
};

std::vector<report::Table> tables_of(const report::Comparison& comparison, const report::Verdict& verdict) {
  const std::vector<report::Entry>& entries = comparison.entries;
  std::vector<report::Table> tables;
  if (entries.size() > 1 || !are_screens(entries))
    tables = {results_table(comparison, verdict), software_table(comparison), scaling_table(comparison)};
  for (const report::Entry& entry : entries) {
    if (entry.screen) tables.push_back(devices_table(listed_devices(*entry.screen)));
  }
  return tables;
}

std::string rendered(const report::Comparison& comparison, const report::Verdict& verdict,
                     const std::string& format) {
  if (format == "csv")
    return as_csv(are_screens(comparison.entries) ? devices_data_table(comparison.entries)
                                                  : data_table(comparison, verdict));
  const bool is_markdown = format == "markdown";
  std::string text = is_markdown ? fmt::format("**{}**\n", report::markdown_text(verdict.headline))
                                 : printable(verdict.headline) + "\n";
  if (is_markdown && !verdict.findings.empty()) text += "\n";
  for (const std::string& finding : verdict.first_findings(most_findings_on_top))
    text += (is_markdown ? "- " + report::markdown_text(finding) : "  " + printable(finding)) + "\n";
  for (const report::Table& table : tables_of(comparison, verdict)) {
    if (!table.rows.empty()) text += "\n" + (is_markdown ? as_markdown(table) : as_text(table));
  }
  return text;
}

report::Comparison comparison_of(const std::vector<fs::path>& files, const CompareArguments& arguments) {
  const report::Reader reader{suite::benchmark_version, solution_key_names()};
  std::vector<report::Entry> entries = read_entries(files, reader);
  std::set<report::Work> works;
  for (report::Entry& entry : entries) {
    if (arguments.baseline && entry.file == 0) entry.role = report::Role::baseline;
    works.insert(entry.work);
  }
  std::vector<report::Entry> references = reference_entries(reader);
  // Those that get a ratio come first.
  std::stable_partition(references.begin(), references.end(),
                        [&](const report::Entry& reference) { return works.contains(reference.work); });
  if (arguments.has_references) entries.insert(entries.end(), references.begin(), references.end());
  return report::compare(std::move(entries), references);
}

void compare(const CompareArguments& arguments) {
  report::Gate gate{arguments.is_strict, {}};
  if (arguments.baseline) gate.tolerance = arguments.tolerance_percent / 100;
  if (arguments.files.empty() && (gate.is_asked() || !arguments.has_references))
    throw bad_input("compare needs files: name the JSON results to compare");
  std::vector<fs::path> files(arguments.files.begin(), arguments.files.end());
  if (arguments.baseline) files.insert(files.begin(), *arguments.baseline);
  if (!arguments.html.empty()) {
    for (const fs::path& file : files) check_distinct({"--html", arguments.html}, {"a result", file});
    claim_file(arguments.html, FileKind::page);
  }
  const report::Comparison comparison = comparison_of(files, arguments);
  const report::Verdict verdict = verdict_of(comparison, gate);

  std::cout << rendered(comparison, verdict, arguments.format);
  if (!std::cout.flush()) throw failure("cannot write the table to standard output");
  if (!arguments.html.empty()) write_file(arguments.html, FileKind::page, html_page(comparison, verdict));
  if (!gate.is_asked() || verdict.findings.empty()) return;
  std::string message = printable(verdict.headline);
  for (const std::string& finding : verdict.findings) message += "\n  " + printable(finding);
  throw failure("{}", message);
}

}  // namespace

Command compare_command(CLI::App& app) {
  auto arguments = std::make_shared<CompareArguments>();
  CLI::App* parser = app.add_subcommand("compare", "Set results side by side, as a table or a page");
  parser->add_option("files", arguments->files, "JSON results of run, bench, tune, verify or screen")
      ->take_all();
  parser->add_option("--html", arguments->html, "Also write one self-contained page with plots")
      ->type_name("FILE");
  parser->add_option("--format", arguments->format, "Default: table")
      ->transform(CLI::IsMember({"table", "csv", "markdown"}, CLI::ignore_case));
  parser
      ->add_option_function<std::string>(
          "--baseline", [arguments](const std::string& file) { arguments->baseline = file; },
          "Exit 1 unless the results show all that this file promises")
      ->type_name("FILE");
  parser
      ->add_option("--tolerance", arguments->tolerance_percent,
                   "How much slower than the baseline is allowed. Default: 5")
      ->type_name("PERCENT")
      ->transform(number_within(0, 100, "percent"))
      ->needs("--baseline");
  parser->add_flag("--strict", arguments->is_strict,
                   "Exit 1 unless each result is verified, whole and beyond doubt");
  parser->add_flag("--reference", arguments->has_references,
                   "Add the reference results that come with Hydro");
  return {parser, [arguments](Context& context) {
            context.world.on_root([&] { compare(*arguments); });
            return 0;
          }};
}

}  // namespace hydro
