#include "input/deck.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <map>
#include <memory>
#include <system_error>

#include "input/namelist.hpp"
#include "input/values.hpp"
#include "model/error.hpp"
#include "model/keys.hpp"
#include "model/problems.hpp"

namespace hydro {
namespace {

constexpr auto idle_keys =
    std::to_array<std::string_view>({"nxystep", "tilesize", "morton", "numa", "idimbloc", "jdimbloc", "prt",
                                     "stepbystep", "forcesync", "fakeread", "fakereadsize"});

bool is_idle(std::string_view name) {
  return std::find(idle_keys.begin(), idle_keys.end(), name) != idle_keys.end();
}

const Key* find_key(std::string_view name) {
  const auto key =
      std::find_if(keys().begin(), keys().end(), [&](const Key& one) { return one.name == name; });
  return key == keys().end() ? nullptr : &*key;
}

std::string_view nearest_key(std::string_view word) {
  std::vector<std::string_view> names;
  for (const Key& key : keys()) {
    names.push_back(key.name);
  }
  names.insert(names.end(), idle_keys.begin(), idle_keys.end());
  return nearest_word(word, names);
}

// A title that looks like an entry, as `nx 64`, `nx: 64` and `courant factor=0.8` do.
struct Lookalike {
  const Key* key = nullptr;
  bool has_prose = false;  // as "Testcase 1 between walls" has, which may well be a title
};

Lookalike find_lookalike(const Title& title) {
  std::vector<std::string> words = title.words;
  const auto equals = std::find(words.begin(), words.end(), "=");
  if (equals != words.end()) {
    if (const Key* key = find_key(lower_case(fmt::format("{}", fmt::join(words.begin(), equals, "_"))))) {
      return {key};
    }
  }
  if (const std::size_t colon = words[0].find(':'); colon != std::string::npos) {
    words.insert(words.begin() + 1, words[0].substr(colon + 1));
    words[0].resize(colon);
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word == ":" || word == ","; });
  const Key* key = words.size() < 2 ? nullptr : find_key(lower_case(words[0]));
  Parameters scratch;
  if (key == nullptr || (words[1].find_first_of("0123456789") > 1 && assign(scratch, *key, words[1]))) {
    return {};
  }
  return {key, words.size() > 2 && words[2] != "/" &&
                   find_key(lower_case(words[2].substr(0, words[2].find(':')))) == nullptr};
}

class DeckBuilder {
 public:
  explicit DeckBuilder(std::string_view name) : name_(name) {}

  void check_titles(const std::vector<Title>& titles) {
    constexpr std::size_t most_noted = 5;
    std::size_t noted = 0;
    for (const Title& title : titles) {
      const auto [key, has_prose] = find_lookalike(title);
      if (key != nullptr && !has_prose) {
        throw bad_input("{}: write {}=VALUE to set that key, or begin the line with # if it is a title",
                        place(name_, title.line), key->name);
      }
      if (key != nullptr && noted++ < most_noted) {
        note("line {} is read as a title, so it does not set {}", title.line, key->name);
      }
      const std::vector<std::string>& words = title.words;
      for (std::size_t k = 1; k + 1 < words.size(); ++k) {
        if (words[k - 1] != "=" && words[k] == "=" && words[k + 1] != "=" && noted++ < most_noted) {
          note("line {} is read as a title, so its '{}=' sets nothing", title.line, shown(words[k - 1]));
        }
      }
    }
  }

  void add(const Entry& entry) {
    const Key* key = find_key(entry.key);
    if (key == nullptr && !is_idle(entry.key)) {
      throw bad_input("{}: unknown key '{}'; the nearest valid key is {}", place(name_, entry.line),
                      shown(entry.key), nearest_key(entry.key));
    }
    if (const Complaint complaint =
            key != nullptr ? assign(deck_.parameters, *key, entry.value) : check_idle_value(entry.value)) {
      throw bad_input("{}: {} {} (found '{}')", place(name_, entry.line), entry.key, *complaint,
                      shown(entry.value));
    }
    Given& given = given_[entry.key];
    if (key == nullptr && given.last.key.empty()) {
      deck_.idle_keys.push_back(entry.key);
    }
    // It is the very job of --set to repeat a key of the deck.
    given.is_repeated = !given.last.key.empty() && (given.last.line == 0) == (entry.line == 0);
    given.last = entry;
  }

  template <class... Args>
  void note(fmt::format_string<Args...> text, Args&&... args) {
    deck_.notes.push_back(fmt::format(text, std::forward<Args>(args)...));
  }

  Deck finish() {
    for (const auto& [key, given] : given_) {
      if (given.is_repeated) {
        note("{} is repeated; the last value, {}, counts ({})", key, shown(given.last.value),
             given.last.line == 0 ? "--set" : fmt::format("line {}", given.last.line));
      }
    }
    choose_between_problem_and_testcase();
    note_ambiguous_blast();
    note_idle_image_keys();
    Parameters& p = deck_.parameters;
    p.sets_smallr = is_given("smallr");
    p.sets_smallc = is_given("smallc");
    if (!p.problem.empty()) {
      take_problem_defaults();
    }
    check_opposite_sides("boundary_left", p.boundary_left, "boundary_right", p.boundary_right);
    check_opposite_sides("boundary_down", p.boundary_down, "boundary_up", p.boundary_up);
    if (p.tend == no_time_limit && p.nstepmax == no_step_limit) {
      throw bad_input("{}: the run has no end; set tend or nstepmax", name_);
    }
    return std::move(deck_);
  }

 private:
  struct Given {
    Entry last;
    bool is_repeated = false;
  };

  [[nodiscard]] bool is_given(std::string_view key) const { return given_.contains(key); }
  [[nodiscard]] const Entry& entry_of(std::string_view key) const { return given_.find(key)->second.last; }

  void choose_between_problem_and_testcase() {
    Parameters& p = deck_.parameters;
    if (p.problem.empty() || !is_given("testcase")) {
      return;
    }
    if (entry_of("testcase").line == 0 && entry_of("problem").line != 0) {
      note("testcase={} takes the place of problem={}", p.testcase, p.problem);
      p.problem.clear();
    } else {
      note("problem={} takes the place of testcase={}", p.problem, p.testcase);
      p.testcase = Parameters{}.testcase;
    }
  }

  // The Fortran HYDRO has these keys and only the corner blast. HydroBench's OpenACC port has the same decks,
  // and puts the blast in the centre.
  void note_ambiguous_blast() {
    if (is_given("testcase") || !deck_.parameters.problem.empty()) return;
    for (const std::string_view key : {"on_output", "idimbloc", "jdimbloc"}) {
      if (!is_given(key) || entry_of(key).line == 0) continue;
      note(
          "with no testcase the blast is in the centre. If this deck is for the Fortran HYDRO, as its {} "
          "suggests, the corner blast that it means is testcase=1",
          key);
      return;
    }
  }

  void note_idle_image_keys() {
    const auto first = given_.lower_bound("image_");
    if (first == given_.end() || !first->first.starts_with("image_")) return;
    if (!is_given("nimage") && !is_given("dtimage"))
      note("{} is set, but there are no images without nimage or dtimage", first->first);
  }

  void take_problem_defaults() {
    Parameters& p = deck_.parameters;
    const Parameters own = named_problem(p.problem, p.nx, p.ny);
    for (const Key& key : keys()) {
      if (!is_given(key.name)) {
        std::visit([&](auto member) { p.*member = own.*member; }, key.member);
      }
    }
    // A deck written for another problem may carry these along unawares.
    const std::vector<Setting> in_force = settings(p);
    const std::vector<Setting> published = settings(own);
    for (std::size_t k = 0; k < in_force.size(); ++k) {
      const std::string_view key = in_force[k].key;
      if ((key == "dx" || key == "gamma" || key.starts_with("boundary_")) &&
          in_force[k].value != published[k].value) {
        note("{}={} replaces the {} of problem {}", key, in_force[k].text(), published[k].text(), p.problem);
      }
    }
  }

  void check_opposite_sides(std::string_view low_key, Boundary low, std::string_view high_key,
                            Boundary high) const {
    if ((low == Boundary::periodic) == (high == Boundary::periodic)) {
      return;
    }
    const std::string_view periodic = low == Boundary::periodic ? low_key : high_key;
    const std::string_view opposite = low == Boundary::periodic ? high_key : low_key;
    throw bad_input("{}: {} is periodic (3) and {} is not; opposite sides are periodic together",
                    place(name_, entry_of(is_given(periodic) ? periodic : opposite).line), periodic,
                    opposite);
  }

  std::string_view name_;
  std::map<std::string, Given, std::less<>> given_;
  Deck deck_;
};

void check_size(std::string_view text, std::string_view name) {
  if (text.size() > max_deck_bytes) {
    throw bad_input("{} is over the limit for a deck, {} bytes", name, max_deck_bytes);
  }
}

}  // namespace

std::span<const std::string_view> idle_key_names() { return idle_keys; }

std::string read_deck_file(const std::filesystem::path& path) {
  // A pipe or a device has no size to ask for, so read one byte past the limit.
  std::string text(max_deck_bytes + 1, '\0');
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file) {
    text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  }
  if (!file || std::ferror(file.get()) != 0) {
    const std::string reason = std::generic_category().message(errno);
    throw bad_input("cannot read the deck {}: {}", path.string(), reason);
  }
  if (text.starts_with("\x89HDF"))
    throw bad_input("{} is an HDF5 file, and no deck. To start from it, use --load", path.string());
  check_size(text, path.string());
  // With an end from --set, an empty or a wrong file would otherwise run the default problem.
  if (read_namelist(text, path.string()).entries.empty()) {
    throw bad_input("the deck {} is empty, or no deck: it holds no key=value", path.string());
  }
  return text;
}

Deck parse_deck(std::string_view text, std::string_view name, const std::vector<std::string>& overrides) {
  check_size(text, name);
  const Namelist namelist = read_namelist(text, name);
  DeckBuilder builder(name);
  builder.check_titles(namelist.titles);
  if (namelist.ends_inside_group) {
    builder.note("the deck's last group has no closing /, so the file may be cut short");
  }
  for (const Entry& entry : namelist.entries) {
    builder.add(entry);
  }
  for (const std::string& override_text : overrides) {
    for (const Entry& entry : read_override(override_text)) {
      builder.add(entry);
    }
  }
  Deck deck = builder.finish();
  deck.is_hydrobench = !namelist.entries.empty() && deck.parameters.problem.empty();
  return deck;
}

}  // namespace hydro
