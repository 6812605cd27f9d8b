#include "report/entries.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "io/result_schema.hpp"
#include "model/error.hpp"
#include "report/audit.hpp"
#include "report/fields.hpp"
#include "report/result_text.hpp"
#include "report/screen.hpp"

namespace hydro::report {
namespace {

constexpr std::size_t max_results_in_file = 10'000;
// Of all files together: some 100,000 results, or two million ranks.
constexpr std::size_t max_kept_bytes = 256 << 20;

std::string read_method(const Document& result, const Reader& reader) {
  std::set<std::string> keys(reader.solution_keys.begin(), reader.solution_keys.end());
  if (result.contains("solution_keys")) {
    keys.clear();
    for (const Document& key : list(result, "solution_keys")) {
      if (!key.is_string()) throw Damaged("solution_keys");
      keys.insert(key.get<std::string>());
    }
  }
  // `Work` has these apart, since results of several sizes and problems are worth drawing together.
  for (const char* key : {"nx", "ny", "problem", "testcase"}) keys.erase(key);
  const Document& parameters = member(result, "parameters");
  std::string method;
  for (const std::string& key : keys) {
    if (parameters.contains(key)) method += fmt::format("{}={} ", key, value_text(parameters[key]));
  }
  return method;
}

Work read_work(const Document& result, const Reader& reader) {
  const Document& parameters = member(result, "parameters");
  const std::int64_t testcase = count(parameters, "testcase");
  Work work;
  work.problem = text_or(result, "loaded_from", text_or(parameters, "problem", ""));
  if (work.problem.empty()) work.problem = testcase == 0 ? "blast" : fmt::format("testcase {}", testcase);
  work.nx = count(result, "nx", 0x1p40);
  work.ny = count(result, "ny", 0x1p40);
  work.steps = count(member(result, "timing"), "steps");
  work.precision = text(member(result, "variant"), "precision");
  work.math = text(member(result, "variant"), "math");
  work.method = read_method(result, reader);
  return work;
}

void read_ranks(const Document& result, Entry& entry) {
  std::set<std::string> names;
  std::set<std::string> ids;
  std::set<std::string> hosts;
  std::set<std::string> drivers;
  for (const Document& rank : list(result, "ranks")) {
    entry.ranks.push_back({text(rank, "host"), text(rank, "device"), number(rank, "compute_s", 0),
                           std::max(0.0, number(rank, "wait_s", -huge))});
    entry.threads += std::max<std::int64_t>(1, count(rank, "threads", 1 << 20));
    names.insert(entry.ranks.back().device);
    hosts.insert(entry.ranks.back().host);
    ids.insert(device_id_of(rank));
    drivers.insert(text(rank, "driver"));
  }
  if (entry.ranks.empty()) throw Damaged("ranks");
  entry.device = fmt::format("{}", fmt::join(names, " + "));
  entry.device_ids.assign(ids.begin(), ids.end());
  entry.hosts = hosts.size();
  entry.software.driver = fmt::format("{}", fmt::join(drivers, " + "));
  entry.tuning = values_text(member(result, "variant"));
  if (entry.backend == "cpu") entry.tuning += text(result["ranks"][0], "binding");
}

void read_build(const Document& build, Entry& entry) {
  Software& software = entry.software;
  const std::string commit = text_or(build, "commit", "");
  software.hydro = text(build, "version") + (commit.empty() ? "" : " " + commit);
  software.compiler = text(build, "compiler");
  software.flags = text(build, "flags");
  if (entry.ranks.size() > 1) software.mpi = text_or(build, "mpi_library", "");
  // A mixed job has several backends, as in "cpu+cuda".
  std::istringstream backends(entry.backend);
  for (std::string backend; std::getline(backends, backend, '+');) {
    // Such as "nvcc 13.0.88 -O3 -fmad=false".
    const std::string compiler = text_or(build, (backend + "_compiler").c_str(), "");
    const std::size_t flags = std::min(compiler.find(" -"), compiler.size());
    if (flags > 0) software.compiler += ", " + compiler.substr(0, flags);
    if (flags < compiler.size())
      software.gpu_flags += compiler.substr(software.gpu_flags.empty() ? flags + 1 : flags);
  }
}

void read_bench(const Document& bench, Entry& entry) {
  entry.rates = numbers(bench, "rates", tiny);
  entry.starts_s = numbers(bench, "starts_s", 0);
  if (entry.rates.empty() || entry.rates.size() != entry.starts_s.size()) throw Damaged("rates");
  for (const Document& slow : list(bench, "slow_ranks"))
    entry.ranks[count(slow, "rank", static_cast<double>(entry.ranks.size() - 1))].is_slow = true;
  if (const Document& soak = member(bench, "soak"); !soak.is_null()) entry.soak_s = number(soak, "seconds");
  if (const Document& energy = member(bench, "energy"); !energy.is_null()) {
    entry.joules_per_mcell = number(energy, "joules_per_mcell");
    entry.watts = number(energy, "joules") / entry.seconds;
    entry.energy_source = text(energy, "source");
  }
  if (const Document& roofline = member(bench, "roofline"); !roofline.is_null()) {
    entry.roofline_share = number_if_any(roofline, "share");
    entry.peak_bytes_per_s = number(roofline, "peak_bytes_per_s");
    entry.peak_flops_per_s = number(roofline, "peak_flops_per_s");
    entry.flops_per_cell_update = number(roofline, "flops_per_cell_update");
    entry.bytes_per_cell_update = number(roofline, "bytes_per_cell_update");
  }
}

// A benchmark's version pins its bits. Those of a run follow the program, and the times of its outputs too.
std::string answer_of(const Document& result, const Entry& entry) {
  const Work& work = entry.work;
  if (!entry.score || !work.is_exact() || !member(result, "loaded_from").is_null()) return "";
  if (entry.kind == "bench") {
    return fmt::format("{} {} {} {} {} {}", work.version, work.problem, work.nx, work.ny, work.steps,
                       work.method);
  }
  return fmt::format("{} {} {}", entry.software.hydro, count(result, "steps"),
                     values_text(member(result, "parameters")));
}

Entry read_outcome(const Document& result, const std::string& name) {
  Entry entry;
  entry.name = text_or(result, "label", "");
  if (entry.name.empty()) entry.name = name;
  entry.status = text(result, "status");
  if (entry.status != "ok" && !entry.is_stopped() && !entry.has_failed()) throw Damaged("status");
  entry.reason = text(result, "reason");
  return entry;
}

Entry read_entry(const Document& result, const std::string& name, const Reader& reader) {
  Entry entry = read_outcome(result, name);
  if (entry.has_failed() && !result.contains("kind")) return entry;

  entry.kind = text(result, "kind");
  if (!std::set<std::string>{"run", "bench", "verify", "screen"}.contains(entry.kind)) throw Damaged("kind");
  entry.backend = text(result, "backend");
  entry.date = text(result, "date");
  if (entry.kind == "screen") {
    read_screen(result, entry);
    read_build(member(result, "build"), entry);
    return entry;
  }
  entry.is_verified = entry.kind != "run" && truth(result, "verified") && !entry.has_failed();
  entry.state_hash = text_or(result, "state_hash", "");
  entry.work = read_work(result, reader);
  read_ranks(result, entry);
  read_build(member(result, "build"), entry);
  if (const auto rate = number_if_any(result, "mcells_per_s"); rate && !entry.has_failed()) {
    if (entry.work.cells() == 0) throw Damaged("nx");
    if (entry.kind == "verify") throw Damaged("mcells_per_s");
    entry.score = Spread{*rate, *rate, *rate, {}};
    entry.seconds = number(member(result, "timing"), "seconds");
    entry.is_profiled = !member(result, "profile").is_null();
  }
  if (entry.kind == "bench") {
    if (!entry.score && entry.status == "ok") throw Damaged("mcells_per_s");
    entry.work.steps = entry.score ? count(result, "steps") : count(result["parameters"], "nstepmax");
    entry.work.version = static_cast<int>(count(member(result, "bench"), "version", 1 << 20));
    if (entry.work.version == 0) throw Damaged("version");
    entry.is_other_version = entry.work.version != reader.benchmark_version;
    if (entry.score) read_bench(result["bench"], entry);
  }
  entry.answer = answer_of(result, entry);
  audit(result, entry);
  return entry;
}

void check_schema(const Document& document, const std::string& name) {
  const Document& schema = member(document, "schema");
  if (!is_count(schema) || schema == 0)
    throw bad_input("{} is not a result of Hydro: it has no \"schema\" number", name);
  if (schema > result_schema) {
    throw bad_input("{} has schema {}, and this version of Hydro reads up to {}. Use a newer one", name,
                    value_text(schema), result_schema);
  }
}

std::vector<Entry> read_collection(const Document& collection, const std::string& name,
                                   const Reader& reader) {
  const Document& results = list(collection, "results");
  if (results.empty()) throw Damaged("results");
  if (collection.contains("mcells_per_s")) {
    throw bad_input(
        "{} is a collection, and has no score of its own. Write a promised figure into "
        ".results[].mcells_per_s",
        name);
  }
  if (results.size() > max_results_in_file)
    throw bad_input("{} is over the limit for a collection, {} results. Split it", name, max_results_in_file);
  std::vector<Entry> entries;
  for (const Document& result : results) entries.push_back(read_entry(result, name, reader));
  // With its failed or unfinished results taken out, it is still not the whole work.
  const Document& status = member(collection, "status");
  const auto shows_it = [&](const Entry& entry) { return status == entry.status; };
  if ((status == "stopped" || status == "failed") && std::none_of(entries.begin(), entries.end(), shows_it))
    entries.push_back(read_outcome(collection, name));
  return entries;
}

// Roughly the memory that it takes.
std::size_t bytes_of(const Entry& entry) {
  std::size_t bytes = sizeof entry + 2 * sizeof(double) * entry.rates.size();
  const Software& software = entry.software;
  for (const std::string* text :
       {&entry.name, &entry.reason, &entry.date, &entry.state_hash, &entry.answer, &entry.backend,
        &entry.device, &entry.tuning, &entry.energy_source, &software.hydro, &software.compiler,
        &software.flags, &software.gpu_flags, &software.driver, &software.mpi, &entry.work.problem,
        &entry.work.precision, &entry.work.math, &entry.work.method})
    bytes += text->size();
  for (const RankTime& rank : entry.ranks) bytes += sizeof rank + rank.host.size() + rank.device.size();
  for (const std::string& id : entry.device_ids) bytes += sizeof id + id.size();
  for (const Doubt& doubt : entry.doubts) bytes += sizeof doubt + doubt.text.size();
  return bytes;
}

}  // namespace

bool are_screens(const std::vector<Entry>& entries) {
  return std::all_of(entries.begin(), entries.end(),
                     [](const Entry& entry) { return entry.screen != nullptr; });
}

std::vector<Entry> parse_entries(const std::string& name, std::string_view json, const Reader& reader) {
  try {
    const Document document = Document::parse(json);
    check_schema(document, name);
    if (member(document, "kind") == "collection") return read_collection(document, name, reader);
    return {read_entry(document, name, reader)};
  } catch (const Error&) {
    throw;
  } catch (const Document::parse_error& error) {
    throw bad_input("{} is damaged, or no result of Hydro: it stops being JSON at byte {}", name, error.byte);
  } catch (const std::exception& error) {
    throw bad_input("{} is damaged, or no result of Hydro: {}", name, error.what());
  }
}

std::vector<Entry> read_entries(const std::vector<std::filesystem::path>& files, const Reader& reader) {
  std::vector<Entry> entries;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::string json = read_result_text(files[i]);
    for (Entry& entry : parse_entries(files[i].string(), json, reader)) {
      bytes += bytes_of(entry) + (entry.screen ? json.size() / 2 : 0);
      entries.emplace_back(std::move(entry)).file = i;
    }
    if (bytes > max_kept_bytes) {
      throw bad_input(
          "the results up to {} take over {} MiB of memory, which is the limit. Compare fewer at a time",
          files[i].string(), max_kept_bytes >> 20U);
    }
  }
  return entries;
}

}  // namespace hydro::report
