#include "suite/reference.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>

#include "io/identity.hpp"
#include "model/problems.hpp"
#include "model/text.hpp"
#include "suite/known_answers.hpp"

namespace hydro::suite {
namespace {

// One step's rounding errors stay below this, and they touch many more cells than a flipped bit does.
constexpr double rounding_error = 1e-12;
constexpr double many_cells = 8;

int first_largest(const std::vector<double>& values) {
  return static_cast<int>(std::max_element(values.begin(), values.end()) - values.begin());
}

// `on_cpu` is the end of `parameters`, as each rank's CPU has it. Nothing if no answer is known. Collective.
std::optional<Fault> against_known_answer(const Testbed& testbed, const Parameters& parameters,
                                          Snapshot& on_cpu) {
  for (const KnownAnswer& answer : known_answers()) {
    if (answer.parameters.nstepmax != parameters.nstepmax ||
        solution_keys(answer.parameters) != solution_keys(parameters))
      continue;
    const std::uint64_t hash = hash_of(on_cpu);
    const std::optional<int> rank = testbed.world().first_rank_with(hash != answer.hash);
    if (!rank) return {};
    return Fault{
        fmt::format("the CPU of rank {} on {} misses the known answer for {}: its hash is {}, not {}. So it "
                    "can prove nothing. This build is miscompiled, a library has changed the rounding "
                    "mode, or the CPU is faulty",
                    *rank, testbed.platform.ranks.at(*rank).host, answer.name,
                    testbed.world().broadcast(hash_text(hash), *rank), hash_text(answer.hash)),
        rank};
  }
  return {};
}

std::optional<Fault> examine_cpu(const Testbed& testbed) {
  std::vector<Parameters> cases = {workload("waves", waves_period, waves_period, 20)};
  for (const KnownAnswer& answer : path_cases()) cases.push_back(answer.parameters);
  for (const Parameters& parameters : cases) {
    Snapshot end = solve_alone(*testbed.watch, testbed.cpu, {}, parameters);
    if (std::optional<Fault> fault = against_known_answer(testbed, parameters, end)) return fault;
  }
  return {};
}

}  // namespace

double tolerance_of(const Mode& variant) {
  return variant.is_exact() ? 0 : variant.precision == Precision::float32 ? 1e-4 : 1e-9;
}

// What all ranks found, and the one that is most likely at fault.
struct Reference::Evidence {
  std::vector<double> cells;  // wrong ones, on each rank
  double inner_cells = 0;
  double largest_error = 0;
  bool has_wrong_clock = false;
  int suspect = 0;
  std::string example;  // from the suspect
};

Reference::Reference(const Testbed& testbed, const Parameters& parameters)
    : testbed_(testbed),
      parameters_(parameters),
      folding_(folding_of(parameters)),
      expected_(expected_after(parameters.nstepmax)) {
  // Once is enough for a command.
  static const std::optional<Fault> cpu_fault = examine_cpu(testbed);
  reference_fault_ = cpu_fault;
  if (reference_fault_) return;
  if (testbed.platform.variant.is_exact()) {
    reference_fault_ = against_known_answer(testbed, folding_.folded, expected_);
  } else {
    check_tolerance();
  }
  if (!reference_fault_ && testbed.world().size() > 1) check_ranks_expect_the_same();
}

Snapshot Reference::expected_after(std::int64_t steps) const {
  Parameters folded = folding_.folded;
  folded.nstepmax = steps;
  const Platform& platform = testbed_.platform;
  return platform.variant.is_exact()
             ? solve_alone(*testbed_.watch, testbed_.cpu, {}, folded)
             : solve_alone(*testbed_.watch, platform.device, platform.variant, folded);
}

// Rounding errors grow with the steps, and in an unstable flow without bound. That is no fault of a device,
// so only the first steps are held against the CPU.
void Reference::check_tolerance() {
  Parameters early = parameters_;
  early.nstepmax = std::min(early.nstepmax, standard_steps);
  early = folding_of(early).folded;
  const Platform& platform = testbed_.platform;
  const Snapshot found = early.nstepmax == parameters_.nstepmax
                             ? expected_
                             : solve_alone(*testbed_.watch, platform.device, platform.variant, early);
  const Snapshot exact = solve_alone(*testbed_.watch, testbed_.cpu, {}, early);
  const std::vector<double> errors = testbed_.world().gather_numbers(error_between(found, exact));
  const int worst = first_largest(errors);
  error_ = errors[worst];
  const double tolerance = tolerance_of(testbed_.platform.variant);
  if (error_ <= tolerance) return;
  reference_fault_ = {
      fmt::format("{} differs from the CPU's exact answer by {:.2e}, over the tolerance of {:.0e}",
                  rank_in_words(testbed_.platform.ranks, worst), error_, tolerance),
      worst};
}

// Each rank works out the answer for itself, so a rank that does that wrongly must not pass its own test.
void Reference::check_ranks_expect_the_same() {
  const std::vector<std::string> hashes = testbed_.world().gather(hash_text(hash_of(expected_)));
  std::map<std::string, int> votes;
  for (const std::string& hash : hashes) ++votes[hash];
  if (votes.size() == 1) return;
  const auto has_fewer_votes = [&](const std::string& a, const std::string& b) {
    return votes[a] < votes[b];
  };
  const auto usual = std::max_element(hashes.begin(), hashes.end(), has_fewer_votes);
  const auto odd =
      std::find_if(hashes.begin(), hashes.end(), [&](const auto& hash) { return hash != *usual; });
  const auto rank = static_cast<int>(odd - hashes.begin());
  const bool is_outvoted = has_fewer_votes(*odd, *usual);
  reference_fault_ = {
      fmt::format(
          "{} and {} get different bits for the same small grid {}",
          rank_in_words(testbed_.platform.ranks, rank),
          rank_in_words(testbed_.platform.ranks, static_cast<int>(usual - hashes.begin())),
          testbed_.platform.variant.is_exact()
              ? "on their CPUs, so one of those is faulty"
              : "on their devices. Either one is faulty, or they are not of one kind, which only exact "
                "math in double precision allows"),
      is_outvoted ? std::optional(rank) : std::nullopt};
}

std::optional<Reference::Evidence> Reference::inspect(const Solver& solver, const Snapshot& expected) const {
  World& world = testbed_.world();
  const Mismatch own = mismatch_of(solver.state(), folding_, expected, *testbed_.watch);
  if (world.max_of(own.cells > 0 || own.has_wrong_clock ? 1 : 0) == 0) return {};

  Evidence evidence;
  evidence.cells = world.gather_numbers(static_cast<double>(own.cells));
  evidence.inner_cells = world.max_of(static_cast<double>(own.inner_cells));
  evidence.largest_error = world.max_of(own.largest_error);
  evidence.has_wrong_clock = world.max_of(own.has_wrong_clock ? 1 : 0) > 0;
  std::vector<double> guilt = evidence.cells;
  if (evidence.has_wrong_clock) {
    // A wrong time step spoils every cell of every rank, but leaves a healthy rank's tiles equal.
    const bool is_uneven = contradicts_itself(solver.state(), folding_);
    const bool is_cleared = world.max_of(is_uneven ? 1 : 0) > 0 && !is_uneven;
    guilt = world.gather_numbers(is_cleared ? 0 : own.largest_error);
  }
  evidence.suspect = first_largest(guilt);
  evidence.example = world.broadcast(own.example, evidence.suspect);
  return evidence;
}

Fault Reference::explain(const Evidence& evidence, std::int64_t step, Search search) const {
  const double wrong = std::accumulate(evidence.cells.begin(), evidence.cells.end(), 0.0);
  const std::string when =
      search == Search::replay_was_right ? "at the end" : fmt::format("after step {}", step);
  if (wrong == 0) {
    return {fmt::format("the cells are right {}, but the clock is not: the largest signal speed or its "
                        "reduction over the ranks is at fault",
                        when),
            testbed_.world().size() == 1 ? std::optional(0) : std::nullopt};
  }
  const double own = evidence.cells[evidence.suspect];
  std::string text = fmt::format("{} has {} {}: {}", rank_in_words(testbed_.platform.ranks, evidence.suspect),
                                 counted(std::llround(own), "wrong cell"), when, evidence.example);
  const auto others =
      std::count_if(evidence.cells.begin(), evidence.cells.end(), [](double n) { return n > 0; }) - 1;
  if (others > 0) text += fmt::format(". There are wrong cells on {} more of the ranks", others);
  if (search == Search::cut_short) {
    text +=
        ". The search for the first wrong step was cut short, so the fault may have begun earlier and "
        "elsewhere";
  } else if (search == Search::replay_was_right) {
    text += ". A replay was right, so the fault comes and goes, as with failing hardware";
    if (others > 0) text += ". It may have begun on one of those others, but most signs point to this rank";
  } else if (evidence.inner_cells == 0 && own >= many_cells) {
    text += ". All lie along the edges of blocks, so the halos or the boundaries are at fault";
  } else if (evidence.largest_error < rounding_error && own >= many_cells) {
    text += fmt::format(
        ". The errors are those of rounding (at most {:.1e}), so the device's arithmetic differs from the "
        "CPU's: its compiler may contract multiply-adds, or divide or take roots inexactly. `--math fast` "
        "checks such a device within a tolerance",
        evidence.largest_error);
  }
  return {text, evidence.suspect, static_cast<std::int64_t>(wrong)};
}

std::optional<Fault> Reference::check(Solver& solver) const {
  if (reference_fault_) return reference_fault_;
  const std::optional<Evidence> at_end = inspect(solver, expected_);
  if (!at_end) return {};

  // An error spreads to other ranks, so the one to blame is the one that has it first.
  Pacer pacer(*testbed_.watch);
  const auto replay = [&](std::int64_t steps, const Snapshot& expected) {
    testbed_.watch->heed_signals();
    solver.start();
    pacer.advance(solver, steps, "replaying a wrong run");
    return inspect(solver, expected);
  };
  Evidence earliest = *at_end;
  std::int64_t wrong_step = parameters_.nstepmax;
  Search search = Search::cut_short;
  attempt(testbed_.world(), [&] {
    Task task(*testbed_.watch, "looking for the first wrong step");
    const std::optional<Evidence> again = replay(wrong_step, expected_);
    if (!again) {
      search = Search::replay_was_right;
      return;
    }
    earliest = *again;
    const double replays = 1 + static_cast<double>(std::bit_width(static_cast<std::uint64_t>(wrong_step)));
    double done = 0;
    for (std::int64_t right_step = -1; wrong_step - right_step > 1;) {
      task.reach(++done / replays);
      const std::int64_t step = (right_step + wrong_step) / 2;
      const std::optional<Evidence> evidence = replay(step, expected_after(step));
      (evidence ? wrong_step : right_step) = step;
      if (evidence) earliest = *evidence;
    }
    search = Search::found;
  });
  return explain(earliest, wrong_step, search);
}

std::optional<Fault> Reference::check_on_device(Solver& solver) const {
  World& world = testbed_.world();
  const State state = solver.state();
  const std::uint64_t key = random_key();
  std::optional<std::uint64_t> shown;
  world.together([&] { shown = state.backend.fingerprint(key); });
  // Cells on the host are as quickly compared.
  if (reference_fault_ || world.first_rank_with(!shown)) return check(solver);
  const std::optional<int> rank =
      world.first_rank_with(has_wrong_clock(state.clock, expected_) ||
                            shown != fingerprint_of(key, state.box, folding_, expected_));
  if (!rank) return {};
  if (std::optional<Fault> fault = check(solver)) return fault;
  return Fault{
      fmt::format("{} gave a wrong fingerprint of cells that read back right, so it computes or reads "
                  "memory unreliably",
                  rank_in_words(testbed_.platform.ranks, *rank)),
      rank};
}

std::optional<Fault> Reference::run_and_check() const {
  Solver solver(testbed_.platform, parameters_);
  solver.start();
  Pacer(*testbed_.watch).advance(solver, parameters_.nstepmax, "solving a test case");
  return check(solver);
}

}  // namespace hydro::suite
