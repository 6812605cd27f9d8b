#include <charconv>
#include <initializer_list>
#include <map>

#include "cli/command.hpp"

namespace hydro {
namespace {

template <class Target, class Enum>
CLI::Option* add_choice(CLI::App& parser, const std::string& flag, Target& target,
                        std::initializer_list<Enum> values, const std::string& help) {
  std::map<std::string, Enum> by_name;
  std::vector<std::string> names;
  for (const Enum value : values) by_name[names.emplace_back(name(value))] = value;
  const auto set = [&target, by_name](const std::string& word) { target = by_name.at(word); };
  return parser.add_option_function<std::string>(flag, set, help)
      ->transform(CLI::IsMember(names, CLI::ignore_case));
}

// Two positive numbers, written as 4x2.
template <class Number>
CLI::Option* add_pair(CLI::App& parser, const std::string& flag, Number& first, Number& second,
                      const std::string& help) {
  const auto set = [flag, &first, &second](const std::string& text) {
    const std::size_t cross = text.find_first_of("xX");
    const auto read = [](std::string_view digits, Number& target) {
      int value = 0;
      const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
      target = value;
      return error == std::errc() && end == digits.end() && value > 0;
    };
    const std::string_view view = text;
    if (cross == std::string::npos || !read(view.substr(0, cross), first) ||
        !read(view.substr(cross + 1), second)) {
      throw CLI::ValidationError(flag, fmt::format("{} is not two positive numbers such as 4x2", text));
    }
  };
  return parser.add_option_function<std::string>(flag, set, help)->type_name("NxM");
}

}  // namespace

CLI::Validator number_within(double least, double most, const std::string& unit) {
  const auto check = [least, most, unit](std::string& text) {
    // CLI11 would read 010 as octal.
    while (text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9') text.erase(0, 1);
    double value = 0;
    const bool is_fine = CLI::detail::lexical_cast(text, value) && value >= least && value <= most;
    return is_fine ? std::string()
                   : fmt::format("{} is not a number {}from {} to {}", text,
                                 unit.empty() ? "" : fmt::format("of {} ", unit), least, most);
  };
  return {check, ""};
}

void add_device_options(CLI::App& parser, Options& options) {
  DeviceRequest& request = options.request;
  std::vector<std::string> backends;
  for (const Runtime& runtime : runtimes()) backends.push_back(runtime.name);
  parser.add_option("--backend", request.backend, "Default: the last of these that has a GPU, else cpu")
      ->transform(CLI::IsMember(backends, CLI::ignore_case))
      ->group(per_rank_group);
  parser.add_option("--device", request.device, "An index from `hydro devices`, or part of a name")
      ->type_name("N|NAME")
      ->group(per_rank_group);
  const auto set_type = [&request](const std::string& letter) {
    request.type = letter == "c"   ? DeviceType::cpu
                   : letter == "g" ? DeviceType::gpu
                                   : DeviceType::accelerator;
  };
  parser.add_option_function<std::string>("-u", set_type, "An OpenCL CPU, GPU or accelerator")
      ->transform(CLI::IsMember({"c", "g", "a"}, CLI::ignore_case))
      ->group(per_rank_group);
  parser
      .add_option("--threads", options.threads,
                  "Default: OMP_NUM_THREADS, else one for each of the rank's cores")
      ->transform(number_within(1, most_threads))
      ->group(per_rank_group);
}

void add_variant_options(CLI::App& parser, Options& options, bool shapes) {
  VariantRequest& variant = options.variant;
  add_choice(parser, "--precision", variant.precision, {Precision::float64, Precision::float32},
             "Default: double");
  add_choice(parser, "--math", variant.math, {Math::exact, Math::fast},
             "Default: exact, which gives the same bits on every backend");
  add_pair(parser, "--decomposition", options.split.along_x, options.split.along_y,
           "Ranks along x and y. Default: the smallest halos");
  parser.add_flag("--gpu-aware-mpi", variant.gpu_aware_mpi, "Hand the GPU's memory straight to MPI")
      ->group(per_rank_group);
  parser.add_flag("--self-exchange", variant.self_exchange,
                  "Send periodic halos to oneself, to see what an exchange costs");
  if (!shapes) return;
  parser
      .add_option_function<int>(
          "--vector-width", [&variant](int lanes) { variant.vector_width = lanes; },
          "Cells that one instruction computes")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}))
      ->group(per_rank_group);
  add_choice(parser, "--layout", variant.layout, {Layout::soa, Layout::aosoa},
             "Whole planes, or the four fields of each row together")
      ->group(per_rank_group);
  add_choice(parser, "--schedule", variant.schedule, {Schedule::loops, Schedule::graph},
             "Step by step, or each pair of steps as a graph of tasks")
      ->group(per_rank_group);
  add_pair(parser, "--tile", variant.tile_width, variant.tile_height,
           "The most columns and rows that a thread or work-group takes at a time")
      ->group(per_rank_group);
}

void add_report_options(CLI::App& parser, Options& options) {
  parser.add_option("--json", options.json, "Write the result here; with - the text goes to standard error")
      ->type_name("FILE");
  parser.add_flag("-v,--verbose", options.verbose, "Print more");
  parser.add_flag("-q,--quiet", options.quiet, "Print only the outcome")->excludes("-v");
}

}  // namespace hydro
