#include "suite/reports.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "io/lost_ranks.hpp"
#include "suite/health.hpp"
#include "suite/workload.hpp"
#include "telemetry/describe.hpp"

namespace hydro::suite {
namespace {

Json number_or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

Json labelled_json(const RunRecord& record, const char* kind, const std::string& label,
                   const Report& report) {
  Json json = result_json(record, report.command);
  json["kind"] = kind;
  json["label"] = label;
  return json;
}

Json rank_json(const RunRecord& record, int rank) {
  const RankInfo& info = record.ranks.at(static_cast<std::size_t>(rank));
  return {{"rank", rank}, {"host", info.host}, {"device", info.device}, {"device_id", info.device_id}};
}

Json roofline_json(const Roofline& roofline, const Variant& variant) {
  return {{"peak_bytes_per_s", roofline.peaks.bytes_per_s},
          {"peak_flops_per_s", roofline.peaks.flops_per_s},
          {"bytes_per_cell_update", bytes_per_cell_update(variant)},
          {"flops_per_cell_update", flops_per_cell_update},
          {"share", number_or_null(roofline.share)}};
}

void add_telemetry(const telemetry::JobSummary& summary, const RunRecord& record, Json& bench) {
  Json worst = rank_json(record, summary.worst_rank);
  worst.update(Json::parse(summary.worst_as_json));
  Json findings = Json::array();
  for (const auto& finding : summary.findings)
    findings.emplace_back(rank_json(record, finding.rank)).update(telemetry::json_of(finding));
  Json unread = Json::array();
  for (const auto& one : summary.unread)
    unread.emplace_back(telemetry::json_of(one))
        .update({{"ranks", one.ranks}, {"first_rank", one.first_rank}});
  bench["telemetry"] = {{"worst", worst},
                        {"findings", findings},
                        {"ranks_with_findings", summary.ranks_with_findings},
                        {"unread", unread}};
  if (summary.throttled) bench["throttled"] = finding_in_words(*summary.throttled, record.ranks);
  if (summary.disturbed) bench["disturbed"] = finding_in_words(*summary.disturbed, record.ranks);
}

void add_score(const Measurement& measurement, Json& json) {
  const RunRecord& record = measurement.record;
  const Spread spread = spread_of(measurement.rates);
  json["mcells_per_s"] = spread.median;
  Json& bench = json["bench"];
  bench["noise_mcells_per_s"] = number_or_null(spread.noise);
  bench["error"] = measurement.error;
  bench["check_s"] = measurement.check_s;
  for (const SlowRank& slow : measurement.balance.slow_ranks) {
    bench["slow_ranks"].emplace_back(rank_json(record, slow.rank))["slowdown"] = slow.slowdown;
  }
  if (measurement.peaks) {
    bench["roofline"] =
        roofline_json(roofline_of(*measurement.peaks, record.variant, spread.median), record.variant);
  }
  if (const telemetry::Energy& energy = measurement.energy; energy.joules) {
    bench["energy"] = {{"joules", *energy.joules},
                       {"joules_per_mcell", *energy.joules / record.timing.cell_updates * 1e6},
                       {"source", energy.source}};
  }
  if (measurement.soak_s > 0) {
    const std::optional<Drift> drift = drift_of(measurement.rates);
    bench["soak"] = {{"seconds", measurement.soak_s},
                     {"drift", drift ? Json(drift->change) : Json()},
                     {"throttling", drift ? Json(drift->is_throttling) : Json()}};
  }
}

}  // namespace

Json Report::json_of(const Measurement& measurement) const {
  const RunRecord& record = measurement.record;
  const bool has_both = !label.empty() && !measurement.label.empty();
  Json json = labelled_json(record, "bench", label + (has_both ? " " : "") + measurement.label, *this);
  json["verified"] = measurement.is_verified();
  const std::optional<Fault>& fault = measurement.fault;
  json["bench"] = {{"version", benchmark_version},
                   {"rates", measurement.rates},
                   {"starts_s", measurement.starts_s},
                   {"noise_mcells_per_s", nullptr},
                   {"tolerance", tolerance_of(record.variant)},
                   {"error", nullptr},
                   {"check_s", nullptr},
                   {"faulty_rank", fault && fault->rank ? rank_json(record, *fault->rank) : Json()},
                   {"slow_ranks", Json::array()},
                   {"roofline", nullptr},
                   {"energy", nullptr},
                   {"soak", nullptr},
                   {"throttled", nullptr},
                   {"disturbed", nullptr},
                   {"telemetry", nullptr}};
  if (measurement.telemetry) add_telemetry(*measurement.telemetry, record, json["bench"]);
  if (measurement.is_verified()) add_score(measurement, json);
  return json;
}

void Report::publish(Json json) const {
  if (loss) add_loss(*loss, json);
  write_json(destination, json);
}

void Report::write(const Measurement& measurement) const { publish(json_of(measurement)); }

void Report::write(const std::vector<Measurement>& collection) const {
  Json results = Json::array();
  for (const Measurement& measurement : collection) results.push_back(json_of(measurement));
  const auto verified = std::count_if(collection.begin(), collection.end(),
                                      [](const Measurement& one) { return one.is_verified(); });
  const auto first_with = [&](RunStatus status) {
    return std::find_if(collection.begin(), collection.end(),
                        [&](const Measurement& one) { return one.record.status == status; });
  };
  const bool has_failed = first_with(RunStatus::failed) != collection.end();
  const bool is_stopped = first_with(RunStatus::stopped) != collection.end();
  publish({{"schema", result_schema},
           {"kind", "collection"},
           {"status", has_failed   ? "failed"
                      : is_stopped ? "stopped"
                                   : "ok"},
           {"reason", fmt::format("{} of {} results were verified{}", verified, collection.size(),
                                  is_stopped ? " before the work was cut short" : "")},
           {"label", label},
           {"verified", !has_failed && !is_stopped},
           {"results", results}});
}

void Report::write(const Verification& verification) const {
  Json json = labelled_json(verification.record, "verify", label, *this);
  json["verified"] = verification.record.status == RunStatus::ok;
  json["checks"] = Json::array();
  for (const Check& check : verification.checks) {
    json["checks"].push_back({{"name", check.name},
                              {"measure", check.measure},
                              {"error", check.error},
                              {"limit", check.limit},
                              {"passed", check.has_passed()},
                              {"detail", check.detail}});
  }
  publish(json);
}

}  // namespace hydro::suite
