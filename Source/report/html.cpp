#include "report/html.hpp"

#include <fmt/format.h>

#include "io/printable.hpp"

namespace hydro::report {
namespace {

constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
)";

constexpr const char* style_sheet = R"(<style>
body { margin: 0; background: #f4f6f9; color: #1b2430; font: 14px/1.45 system-ui, sans-serif }
main { max-width: 1440px; margin: auto; padding: 28px 20px }
h1 { margin: 0; font-size: 26px } h2 { margin: 0; font-size: 17px }
h3 { margin: 10px 0 4px; font-size: 12px; overflow-wrap: anywhere }
p { margin: 3px 0 12px; color: #5a6676 }
.verdict { margin: 14px 0 0; padding: 14px 20px; border-radius: 8px; border: 1px solid; border-left-width: 8px }
.verdict strong { font-size: 18px } .verdict ul { margin: 6px 0 0; padding-left: 18px; color: #1b2430; overflow-wrap: anywhere }
.verdict.good { color: #14733f; background: #edf8f1 } .verdict.doubtful { color: #805500; background: #fdf6e3 }
.verdict.bad { color: #b3261e; background: #fdf0ef }
section { margin-top: 18px; padding: 18px 20px; background: #fff; border: 1px solid #dde2ea; border-radius: 8px;
  overflow-x: auto; break-inside: avoid }
.pair, .many { display: grid; gap: 0 18px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 520px), 1fr)) }
.many { gap: 16px 24px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 330px), 1fr)); align-items: end }
table { width: 100%; border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 7px; text-align: left; vertical-align: top; border-bottom: 1px solid #e9edf2 }
th { color: #5a6676; border-bottom: 2px solid #ccd3dd } td { max-width: 300px; overflow-wrap: break-word }
.number { text-align: right; white-space: nowrap } .check, .gate { font-weight: 600 } .check, .gate, .difference, .PCIe { white-space: nowrap }
.work, .notes { min-width: 160px } .result, .device { min-width: 115px }
.good .check, .good .gate { color: #14733f } .doubtful .check { color: #946200 } tr.aside { background: #f7f8fb; color: #5a6676 }
tr.bad { background: #fdf0ef } .bad .check, .bad .gate { color: #b3261e }
svg { display: block; width: 100% } text { font-size: 12px; fill: #5a6676 } .ink { fill: #1b2430 }
.middle { text-anchor: middle } .end { text-anchor: end } rect, circle { fill: currentColor } circle { stroke: #fff }
.grid { stroke: #e4e8ee } .whisker { stroke: #1b2430; stroke-width: 1.5 } .pale { opacity: .4 }
.curve { fill: none; stroke: currentColor; stroke-width: 1.8 } .guide { stroke-width: 1.2; stroke-dasharray: 5 4 }
.legend { display: flex; flex-wrap: wrap; gap: 2px 16px; margin: 8px 0 0; padding: 0; list-style: none; font-size: 12px;
  overflow-wrap: anywhere }
.legend i { display: inline-block; width: 10px; height: 10px; margin-right: 6px; border-radius: 2px; background: currentColor }
.c0 { color: #2b6cb8 } .c1 { color: #e08214 } .c2 { color: #2a9d6f } .c3 { color: #8a5bbd } .c4 { color: #d1567f }
.c5 { color: #2aa7c4 } .c6 { color: #8c6239 } .c7 { color: #9aa51c } .c8 { color: #263b63 } .c9 { color: #e6b800 }
.wait { color: #b4bdca } .slow { color: #c9302c } .passed { color: #8fcfa8 }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 1px 16px; margin: 8px 0; font-size: 13px; align-content: start }
dt { color: #5a6676 } dd { margin: 0; overflow-wrap: anywhere }
.map { display: flex; flex-wrap: wrap; gap: 6px 24px } .map div { display: flex; flex-wrap: wrap; gap: 2px; align-items: center }
.map span { margin-right: 6px; font: 12px ui-monospace, monospace; overflow-wrap: anywhere }
.map a { width: 20px; height: 20px; border-radius: 3px; font: bold 14px/20px sans-serif; text-align: center; text-decoration: none }
.map .good { background: #8fcfa8 } .map .bad { background: #c9302c; color: #fff } .map .doubtful { background: #e6b800; color: #1b2430 }
.dense { gap: 1px 4px } .dense div { gap: 0 } .dense a { width: 7px; height: 7px; border-radius: 1px; font: bold 7px/7px sans-serif }
article { margin-top: 14px; padding: 4px 16px 10px; border: 1px solid #dde2ea; border-left: 5px solid #c9302c; border-radius: 6px;
  break-inside: avoid; content-visibility: auto; contain-intrinsic-size: auto 520px }
article.doubtful { border-left-color: #e6b800 } article h3 { font-size: 15px }
.finding { margin: 8px 0; color: inherit; overflow-wrap: anywhere } .finding span { color: #5a6676 }
.three { display: grid; gap: 0 18px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 330px), 1fr)) }
.three text { font-size: 15px } .three svg { overflow: visible }
* { print-color-adjust: exact }
</style></head><body><main>
)";

}  // namespace

std::string escape_html(std::string_view text) {
  std::string escaped;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("&<>\"'").find(letter) != std::string_view::npos;
    escaped += is_markup ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
  }
  return escaped;
}

std::string html_document(std::string_view title, const std::string& body) {
  return fmt::format("{0}<title>{1}</title>\n{2}<h1>{1}</h1>\n{3}</main></body></html>\n", head,
                     escape_html(title), style_sheet, body);
}

std::string verdict_box(std::string_view style, std::string_view headline,
                        const std::vector<std::string>& findings) {
  std::string items;
  for (const std::string& finding : findings) items += fmt::format("<li>{}</li>\n", escape_html(finding));
  return fmt::format("<div class=\"verdict {}\"><strong>{}</strong>{}</div>\n", style, escape_html(headline),
                     items.empty() ? "" : "<ul>" + items + "</ul>");
}

std::string section(std::string_view title, std::string_view explanation, const std::string& body) {
  return body.empty()
             ? ""
             : fmt::format("<section><h2>{}</h2><p>{}</p>\n{}</section>\n", title, explanation, body);
}

std::string html_facts(const std::vector<std::pair<std::string, std::string>>& facts) {
  std::string items;
  for (const auto& [name, value] : facts) {
    if (!value.empty()) items += fmt::format("<dt>{}</dt><dd>{}</dd>", escape_html(name), escape_html(value));
  }
  return items.empty() ? "" : "<dl>" + items + "</dl>\n";
}

std::string html_table(const Table& table, const std::vector<std::string>& row_styles) {
  if (table.rows.empty()) return "";
  const auto cell = [&](const char* tag, std::size_t k, const std::string& text) {
    const Table::Column& column = table.columns[k];
    return fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, column.is_number ? "number" : column.heading,
                       escape_html(text));
  };
  std::string html = "<table><tr>";
  for (std::size_t k = 0; k < table.columns.size(); ++k) html += cell("th", k, table.columns[k].heading);
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    html += fmt::format("</tr>\n<tr class=\"{}\">", row_styles.empty() ? "" : row_styles[i]);
    for (std::size_t k = 0; k < table.columns.size(); ++k) html += cell("td", k, table.rows[i][k]);
  }
  return html + "</tr></table>";
}

}  // namespace hydro::report
