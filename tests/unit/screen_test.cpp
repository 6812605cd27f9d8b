#include <gtest/gtest.h>

#include <random>

#include "screen/outcome.hpp"
#include "screen/rate_log.hpp"
#include "telemetry/describe.hpp"

namespace hydro::screen {
namespace {

Json device_at(double rate, const std::string& host = "a", const char* kind = "H100") {
  RankInfo rank;
  rank.host = host;
  Json entry = blank_entry(rank);
  entry.update(
      {{"kind", kind}, {"cells", 1}, {"seconds", 60}, {"mcells_per_s", rate}, {"quick_mcells_per_s", rate}});
  return entry;
}

Json judged(const std::vector<Json>& devices, const std::optional<LinkSurvey>& links = {}) {
  Evidence evidence;
  evidence.devices = devices;
  evidence.links = links;
  return result_of(std::move(evidence));
}

TEST(Screen, TheRateLogKeepsAllWorkInFewPeriods) {
  RateLog log;
  for (int i = 0; i < 1001; ++i) log.add({static_cast<double>(i), i < 600 ? 1e6 : 2e6, 1});
  double seconds = 0;
  for (const RateLog::Period& period : log.periods()) {
    EXPECT_EQ(period.start_s, seconds);
    seconds += period.seconds;
  }
  EXPECT_EQ(seconds, 1001);
  EXPECT_LE(log.periods().size(), RateLog::most_periods);
  EXPECT_EQ(log.quantile(0.5), 1);
  EXPECT_EQ(log.quantile(0.75), 2);
}

TEST(Screen, TwentyRunsOfHealthyDevicesRaiseNoAlarm) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::uniform_real_distribution<double> rate(0.96, 1.04);
  for (int run = 0; run < 20; ++run) {
    std::vector<Json> devices = {device_at(0.5, "a", "A100")};
    for (int i = 0; i < 64; ++i) devices.push_back(device_at(rate(random)));
    EXPECT_EQ(judged(devices)["status"], "ok");
  }
}

TEST(Screen, ADeviceThatIsSlowForMostOfALongRunFails) {
  std::vector devices = {device_at(100), device_at(80)};
  devices[1]["quick_mcells_per_s"] = 100;
  EXPECT_EQ(judged(devices)["devices"][1]["cause"], "slow");
  devices[1]["seconds"] = 1;
  EXPECT_EQ(judged(devices)["status"], "ok");
}

TEST(Screen, AVirtualCpuMayLoseMoreToItsUnseenNeighbours) {
  std::vector devices = {device_at(100), device_at(85), device_at(85), device_at(75)};
  devices[2]["virtual_cpu"] = devices[3]["virtual_cpu"] = true;
  const Json found = judged(devices)["devices"];
  EXPECT_EQ(found[1]["cause"], "slow");
  EXPECT_EQ(found[2]["verdict"], "pass");
  EXPECT_EQ(found[3]["cause"], "slow");
}

TEST(Screen, ADisturbanceExcusesNoWrongCell) {
  std::vector devices = {device_at(100), device_at(50)};
  add_finding(devices[1], "shared_gpu", 1, "", "");
  EXPECT_EQ(judged(devices)["devices"][1]["verdict"], "not tested");
  add_finding(devices[1], "wrong_cells", 1, "", "");
  EXPECT_EQ(judged(devices)["devices"][1]["cause"], "wrong_cells");
}

TEST(Screen, ABusyHostExcusesAGpuOnlyForTheTimeLost) {
  std::vector devices = {device_at(100), device_at(80)};
  devices[1]["private"] = {{"node", ""}, {"is_gpu", true}};
  add_finding(devices[1], "shared_cores", 0.06, "", "");
  EXPECT_EQ(judged(devices)["devices"][1]["cause"], "slow");
  devices[1]["findings"][0]["size"] = 0.2;
  EXPECT_EQ(judged(devices)["devices"][1]["cause"], "disturbed");
}

TEST(Screen, AHostThatShowsFewerGpusThanTheOthersFails) {
  const auto on_gpus = [](const std::vector<std::string>& ids) {
    std::vector<Json> devices;
    for (const std::string& id : ids) {
      devices.push_back(device_at(100, id.substr(0, 1)));
      devices.back().update({{"device_id", id}, {"private", {{"node", ""}, {"is_gpu", true}}}});
    }
    return judged(devices);
  };
  const Json result = on_gpus({"a0", "a1", "b0", "b0"});
  EXPECT_EQ(result["devices"][3]["cause"], "no_device");
  EXPECT_EQ(result["screen"]["failed"], 1);
  EXPECT_EQ(result["screen"]["bad_hosts"], Json::array({"b"}));
  // Ranks that share on every host were meant to.
  EXPECT_EQ(on_gpus({"a0", "a0", "b0", "b0"})["status"], "ok");
}

TEST(Screen, ASlowNodeIsABadHostAndTheEndsOfASlowLinkAreNot) {
  LinkSurvey survey{{"a.site", "b.site", "c.site", "d.site", "e.site", "f.site"}, {}, {}};
  for (const auto& round : link_rounds(6)) {
    for (const NodePair& pair : round)
      survey.links.push_back({pair, {1e-6, pair.second == 5 || pair == NodePair{0, 1} ? 1e9 : 1e10}});
  }
  survey.judgement = judge_links(survey.links, {});
  const Json result = judged({device_at(1)}, survey);
  EXPECT_EQ(result["status"], "failed");
  EXPECT_EQ(result["screen"]["bad_hosts"], Json::array({"f"}));
  EXPECT_EQ(result["links"]["findings"][0]["cause"], "slow_node");
  EXPECT_EQ(result["links"]["findings"][1]["cause"], "slow_node_link");
}

TEST(Screen, ANodeNameThatAllHostsClaimIsNotUsed) {
  std::vector devices = {device_at(100, "a"), device_at(50, "b")};
  for (Json& entry : devices) entry["private"] = {{"node", "first"}, {"is_default", false}};
  EXPECT_EQ(judged(devices)["screen"]["bad_hosts"], Json::array({"b"}));
}

TEST(Screen, TenThousandDevicesStayWithinWhatCompareReads) {
  telemetry::Readings readings;
  readings.series.assign(telemetry::most_points, {59.75, 699.25, 1755, 71});
  Json entry = device_at(19000);
  entry["readings"] = telemetry::json_of(readings);
  for (Json& column : entry["series"]) column = std::vector(RateLog::most_periods, 19000.5);
  for (const telemetry::Unread& unread : judge(readings).unread) entry["unread"].push_back(json_of(unread));
  std::vector devices(10'000, entry);
  devices.back()["mcells_per_s"] = 1;
  const Json result = judged(devices);
  EXPECT_EQ(result["screen"]["failed"], 1);
  EXPECT_EQ(result["devices"].back()["series"]["time_s"].size(), RateLog::most_periods);
  EXPECT_LT(result.dump(2).size(), 48U << 20);
}

}  // namespace
}  // namespace hydro::screen
