#include <algorithm>
#include <functional>
#include <memory>
#include <set>

#include "cli/command.hpp"
#include "io/output_file.hpp"
#include "model/build_info.hpp"
#include "parallel/launch.hpp"
#include "screen/outcome.hpp"
#include "screen/processes.hpp"
#include "simulation/signals.hpp"

namespace hydro {
namespace {

struct ScreenArguments {
  screen::Settings settings;
  std::string baseline;
  std::string bad_hosts;
};

// All the devices that ranks with this request take in turn.
std::vector<Device> devices_for(const DeviceRequest& request) {
  std::vector<Device> devices;
  for (int place = 0;; ++place) {
    Device device = getDevice(runtimes(), request, place).device;
    if (place > 0 && device.index == devices.front().index) return devices;
    devices.push_back(std::move(device));
  }
}

// A rank without a device is a finding, unless no rank has one. Collective.
screen::Subject open_subject(Context& context, const screen::Settings& settings) {
  World& world = context.world;
  const DeviceRequest& request = context.options.request;
  const CoreShare cores = claim_cores(context);
  const int place = place_on_node(world, request);
  screen::Subject subject;
  subject.cpu = getDevice(runtimes(), {"cpu", "", {}}, 0).device;
  subject.is_default = request.backend.empty() && request.device.empty() && !request.type;
  Platform& platform = subject.platform;
  platform.world = &world;
  std::optional<Error> error;
  try {
    DeviceChoice choice = getDevice(runtimes(), request, place);
    platform.device = std::move(choice.device);
    platform.reason = std::move(choice.reason);
    if (request.device.empty()) subject.siblings = devices_for(request);
  } catch (const Error& caught) {
    error = caught;
    subject.absence = caught.what();
    subject.is_default = false;
  }
  const bool has_any = world.first_rank_with(!error).has_value();
  world.together([&] {
    if (error && (!has_any || error->status() != ExitStatus::unavailable)) throw Error(*error);
  });
  describe_ranks(platform, cores);
  context.console.line("Hydro {}", build_info::version);
  if (!context.options.label.empty()) context.console.item("label", context.options.label);
  print_platform(platform, context.console);
  context.console.item("screen", fmt::format("each device by itself for {:g} s, in {:g}% of the memory",
                                             settings.seconds, settings.memory_percent));
  context.console.item("check", "every cell of every step, bit for bit, against the CPU");
  return subject;
}

class Screen {
 public:
  // Refuses what is wrong with the files before any work. Collective.
  Screen(Context& context, const ScreenArguments& arguments) : context_(context), arguments_(arguments) {
    World& world = context.world;
    evidence_.settings = arguments.settings;
    evidence_.label = context.options.label;
    evidence_.command = context.command_line;
    std::string digest;
    world.on_root([&] {
      const NamedFile json{"--json", context.options.json == "-" ? "" : context.options.json};
      const NamedFile hosts{"--bad-hosts", arguments.bad_hosts};
      const NamedFile baseline{"--baseline", arguments.baseline};
      check_distinct(json, baseline);
      check_distinct(hosts, baseline);
      check_distinct(hosts, json);
      if (!arguments.baseline.empty())
        digest = screen::digest_baseline(arguments.baseline, arguments.settings);
      if (!arguments.bad_hosts.empty()) claim_file(arguments.bad_hosts, FileKind::hosts);
    });
    if (!arguments.baseline.empty())
      evidence_.baseline = screen::parse_baseline(arguments.baseline, world.broadcast(digest, 0));
    check_json_destination(context);
  }

  // Each gives the exit status.
  int on_this_node() {
    const auto count_devices = [&](World& /*world*/, const screen::Introduce& /*introduce*/) {
      return std::to_string(devices_for(context_.options.request).size());
    };
    // This process must not start a runtime, which would not survive a fork.
    const screen::Ending count = screen::run_in_processes(1, count_devices).front();
    if (count.error) throw Error(*count.error);
    const std::vector<screen::Ending> endings =
        count.answer
            ? screen::run_in_processes(std::stoi(*count.answer), std::bind_front(&Screen::as_child, this))
            : std::vector{count};
    if (std::all_of(endings.begin(), endings.end(), [](const auto& ending) { return ending.error; }))
      throw Error(*endings.front().error);
    for (const screen::Ending& ending : endings) {
      const LostRank lost{0, {host_name(), "", ""}, ending.is_stuck};
      evidence_.devices.push_back(
          ending.answer ? Json::parse(*ending.answer)
                        : screen::lost_entry(ending.introduction, lost,
                                             ending.error ? ending.error->what() : ending.crash));
    }
    evidence_.links.emplace();
    return exit_status(conclude(), stop_signal());
  }

  int in_job() {
    World& world = context_.world;
    catch_stop_signals();
    world.at_loss([&world, path = arguments_.bad_hosts](const Loss& loss) {
      if (!path.empty() && !world.has_reported() && !loss.may_be_cut_off) write_lost_hosts(path, loss);
    });
    const screen::Subject subject = open_subject(context_, arguments_.settings);
    std::vector<std::string> introductions(world.size());
    const auto introduce = [&](const Json& entry) {
      suite::despite_loss([&] {
        introductions = world.gather(packed(entry));
        if (world.max_of(stop_signal()) == 0) evidence_.links = survey_links(world, evidence_.baseline.links);
      });
    };
    const Json entry = screen::screen_device(subject, arguments_.settings, context_.console, introduce);
    RunStatus status = RunStatus::ok;
    world.gather_on_first_survivor(packed(entry), [&](const World::Texts& texts) {
      evidence_.devices = Json(Json::array_t(texts.size()));
      const Loss loss = world.loss().value_or(Loss{});
      for (const LostRank& lost : loss.ranks)
        evidence_.devices[lost.rank] = screen::lost_entry(introductions[lost.rank], lost);
      for (std::size_t rank = 0; rank < texts.size(); ++rank) {
        if (texts[rank]) evidence_.devices[rank] = Json::parse(*texts[rank]);
      }
      status = conclude();
    });
    const auto largest = [&](auto value) { return static_cast<int>(world.max_of(static_cast<int>(value))); };
    status = static_cast<RunStatus>(largest(status));
    return exit_status(status, largest(stop_signal()));
  }

 private:
  static int exit_status(RunStatus status, int signal) {
    if (status != RunStatus::stopped)
      return status == RunStatus::ok ? 0 : static_cast<int>(ExitStatus::failed);
    return signal != 0 ? exit_status_without_result(signal) : static_cast<int>(ExitStatus::unavailable);
  }

  // For a job that ends before it comes to any verdict.
  static void write_lost_hosts(const std::string& path, const Loss& loss) {
    std::set<std::string> hosts;
    for (const LostRank& lost : loss.ranks) hosts.insert(screen::short_name(lost.identity.host));
    try {
      write_file(path, FileKind::hosts, screen::host_list({hosts.begin(), hosts.end()}));
    } catch (const std::exception& error) {
      Console(stderr, Verbosity::quiet).warning(error.what());
    }
  }

  std::string as_child(World& world, const screen::Introduce& introduce) {
    Context own{world, context_.options, world.is_root() ? context_.console : Console(), {}};
    return packed(screen::screen_device(open_subject(own, arguments_.settings), arguments_.settings,
                                        own.console, [&](const Json& entry) { introduce(packed(entry)); }));
  }

  // On one rank, which after a loss need not be the first.
  RunStatus conclude() {
    Json result = screen::result_of(std::move(evidence_));
    const std::optional<Loss> loss = context_.world.loss();
    Console console = console_for(context_.options);
    screen::print_result(result, console);
    const RunStatus status = result["status"] == "ok"       ? RunStatus::ok
                             : result["status"] == "failed" ? RunStatus::failed
                                                            : RunStatus::stopped;
    const std::string hosts = screen::host_list(result["screen"]["bad_hosts"]);
    write_report_here(context_, [&](const suite::Report& report) { report.publish(std::move(result)); });
    // The side that is cut off would name the healthy hosts.
    if (!arguments_.bad_hosts.empty() && !(loss && loss->may_be_cut_off))
      write_file(arguments_.bad_hosts, FileKind::hosts, hosts);
    return status;
  }

  Context& context_;
  const ScreenArguments& arguments_;
  screen::Evidence evidence_;
};

}  // namespace

Command screen_command(CLI::App& app, Options& options) {
  auto arguments = std::make_shared<ScreenArguments>();
  CLI::App* parser = app.add_subcommand("screen", "Load all devices at once, and name every bad one");
  parser->add_option("--seconds", arguments->settings.seconds, "The time under load. Default: 60")
      ->type_name("S")
      ->transform(number_within(0.001, 1e7, "seconds"));
  parser
      ->add_option("--memory", arguments->settings.memory_percent,
                   "Of each device's free memory. Default: 80")
      ->type_name("PERCENT")
      ->transform(number_within(1e-6, 100, "percent"));
  parser->add_option("--baseline", arguments->baseline, "An earlier screen, whose speeds must be reached too")
      ->type_name("FILE");
  parser->add_option("--bad-hosts", arguments->bad_hosts, "List the hosts that failed, for Slurm's --exclude")
      ->type_name("FILE");
  parser->add_option("--label", options.label, "A name for the result, which `hydro compare` shows");
  add_report_options(*parser, options);
  add_device_options(*parser, options);
  return {parser, [arguments](Context& context) {
            Screen screen(context, *arguments);
            return wanted_launch().ranks == 0 ? screen.on_this_node() : screen.in_job();
          }};
}

}  // namespace hydro
