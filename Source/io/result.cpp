#include "io/result.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <ctime>
#include <fstream>
#include <iostream>
#include <set>

#include "io/output_file.hpp"
#include "model/build_info.hpp"
#include "model/keys.hpp"

namespace hydro {
namespace {

Json parameters_json(const Parameters& parameters) {
  Json json;
  for (const Setting& setting : settings(parameters)) {
    Json& entry = json[std::string(setting.key)];
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) entry = value;
        },
        setting.value);
  }
  return json;
}

Json variant_json(const Variant& variant) {
  return {{"precision", name(variant.precision)},  {"math", name(variant.math)},
          {"layout", name(variant.layout)},        {"schedule", name(variant.schedule)},
          {"vector_width", variant.vector_width},  {"tile_width", variant.tile_width},
          {"tile_height", variant.tile_height},    {"gpu_aware_mpi", variant.gpu_aware_mpi},
          {"self_exchange", variant.self_exchange}};
}

Json ranks_json(const RunRecord& record) {
  Json json = Json::array();
  for (std::size_t i = 0; i < record.ranks.size(); ++i) {
    const RankInfo& rank = record.ranks[i];
    const double compute_s = i < record.compute_s.size() ? record.compute_s[i] : 0;
    json.push_back({{"rank", i},
                    {"host", rank.host},
                    {"backend", rank.backend},
                    {"device", rank.device},
                    {"device_index", rank.device_index},
                    {"device_id", rank.device_id},
                    {"driver", rank.driver},
                    {"threads", rank.threads},
                    {"binding", rank.binding},
                    {"compute_s", compute_s},
                    {"wait_s", record.timing.seconds - compute_s}});
  }
  return json;
}

Json profile_json(const JobProfile& profile) {
  const auto times = [](const JobProfile::Line& line) -> Json {
    return {{"least_s", line.least_s},
            {"median_s", line.median_s},
            {"most_s", line.most_s},
            {"rank_with_most", line.rank_with_most}};
  };
  const auto by_name = [&](const std::vector<JobProfile::Line>& lines) {
    Json json = Json::object();
    for (const JobProfile::Line& line : lines) json[line.name] = times(line);
    return json;
  };
  return {{"phases", by_name(profile.phases)},
          {"unaccounted", times(profile.unaccounted)},
          {"total", times(profile.total)},
          {"kernels", by_name(profile.kernels)}};
}

// Such as "cuda", or "cpu+cuda" in a mixed job.
std::string backends_of(const std::vector<RankInfo>& ranks) {
  std::set<std::string> names;
  for (const RankInfo& rank : ranks) names.insert(rank.backend);
  return fmt::format("{}", fmt::join(names, "+"));
}

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json build_json() {
  Json build = {{"version", build_info::version},
                {"commit", text_or_null(build_info::commit)},
                {"compiler", build_info::compiler},
                {"flags", build_info::flags}};
  for (const auto& [backend, compiler] : build_info::kernel_compilers)
    build[backend + "_compiler"] = text_or_null(compiler);
  build["mpi_library"] = text_or_null(mpi_library());
  return build;
}

}  // namespace

std::vector<std::string> solution_key_names() {
  std::vector<std::string> names;
  for (const Key& key : keys()) {
    if (key.role == Key::Role::shapes_solution) names.emplace_back(key.name);
  }
  return names;
}

Json result_json(const RunRecord& record, const std::vector<std::string>& command) {
  const Timing& timing = record.timing;
  const bool has_speed = record.status != RunStatus::failed && timing.is_valid();
  const auto speed = [&](double value) { return has_speed ? Json(value) : Json(); };
  const Floors floors = floors_in_force(record.parameters, record.variant.precision);
  Json totals;
  for (std::size_t f = 0; record.totals && f < field_count; ++f) {
    totals[field_names[f]] = record.totals->sums[f] * record.parameters.dx * record.parameters.dx;
  }
  return {{"schema", result_schema},
          {"kind", "run"},
          {"status", record.status == RunStatus::ok        ? "ok"
                     : record.status == RunStatus::stopped ? "stopped"
                                                           : "failed"},
          {"reason", record.reason},
          {"backend", backends_of(record.ranks)},
          {"nx", record.parameters.nx},
          {"ny", record.parameters.ny},
          {"cells", record.parameters.nx * record.parameters.ny},
          {"steps", record.clock.step},
          {"time", record.clock.time},
          {"mcells_per_s", speed(timing.rate())},
          {"state_hash", record.totals ? Json(hash_text(record.totals->hash)) : Json()},
          {"totals", totals},
          {"timing",
           {{"steps", timing.steps},
            {"seconds", timing.seconds},
            {"batches", timing.batches},
            {"min_mcells_per_s", speed(timing.lowest_rate)},
            {"max_mcells_per_s", speed(timing.highest_rate)},
            {"sigma_mcells_per_s", speed(timing.rate_deviation())}}},
          {"profile", record.profile ? profile_json(*record.profile) : Json()},
          {"parameters", parameters_json(record.parameters)},
          {"solution_keys", solution_key_names()},
          {"floors", {{"smallr", floors.density}, {"smallc", floors.sound}}},
          {"loaded_from", text_or_null(record.loaded_from)},
          {"variant", variant_json(record.variant)},
          {"decomposition", {record.split.along_x, record.split.along_y}},
          {"ranks", ranks_json(record)},
          {"build", build_json()},
          {"command", command},
          {"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))}};
}

std::optional<ResultSummary> read_result_summary(const std::string& path) {
  // Lists and objects within are dropped as they are read, since those of many ranks are large.
  const auto is_kept = [](int depth, Json::parse_event_t event, const Json& /*value*/) {
    return depth == 0 ||
           (depth == 1 && (event == Json::parse_event_t::key || event == Json::parse_event_t::value));
  };
  Json json = Json::parse(std::ifstream(path), is_kept, false);
  if (!json.is_object() || !json["schema"].is_number()) return {};
  const auto text = [&](const char* key) {
    return json[key].is_string() ? json[key].get<std::string>() : "";
  };
  const ResultSummary summary{text("kind"), text("status"), text("state_hash")};
  if (summary.status != "ok" && summary.status != "stopped" && summary.status != "failed") return {};
  return summary;
}

std::string packed(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

void write_json(const std::string& destination, const Json& json) {
  // A path or a device's name need not be UTF-8, nor harmless on a terminal.
  const std::string text = json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
  if (destination != "-") {
    write_file(destination, FileKind::result, text);
  } else if (!(std::cout << text << std::flush)) {
    throw failure("cannot write the result to standard output");
  }
}

}  // namespace hydro
