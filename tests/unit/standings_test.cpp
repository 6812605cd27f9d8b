#include <gtest/gtest.h>

#include "report/references.hpp"

namespace hydro::report {
namespace {

Entry scoring(double rate, const char* device, int version = 2) {
  Entry entry;
  entry.work = {"waves", 1000, 1000, 100, "double", "exact", "", version};
  entry.is_other_version = version != 2;
  entry.backend = "cuda";
  entry.device = device;
  entry.device_ids = {"GPU-1"};
  entry.score = Spread{rate, rate, rate, {}};
  return entry;
}

TEST(Standings, RankEachDeviceAmongTheBestOfEachKindInTheSameWork) {
  Entry own = scoring(4000, "Mine");
  own.device_ids.emplace_back("GPU-2");
  Entry longer = scoring(9000, "Longer");
  longer.work.steps = 1000;
  const std::vector<std::string> expected = {
      "Beside the reference results for waves 1000x1000, 100 steps, in MC/s for each device, this is number "
      "2 of 3:",
      "  1.      3000  cuda: Fast (1.50 times this run)", "  2.      2000  cuda: Mine <- this run, each of 2",
      "  3.      1000  cuda: Slow (0.500 times this run)",
      "          8000  cuda: Old (benchmark version 1, so not ranked)"};
  EXPECT_EQ(standings({own}, {scoring(1000, "Slow"), scoring(2500, "Fast"), scoring(3000, "Fast"), longer,
                              scoring(8000, "Old", 1)}),
            expected);
}

TEST(Standings, SayWhatSpeaksAgainstThisRun) {
  Entry own = scoring(1000, "Mine");
  own.doubts.push_back({Doubt::Kind::disturbed, ""});
  EXPECT_EQ(standings({own}, {scoring(500, "Slow")}).at(1),
            "  1.      1000  cuda: Mine <- this run (disturbed)");
}

TEST(Standings, NameTheNearestWorkThatCanBeRanked) {
  Entry other = scoring(1, "Other");
  other.work.nx = other.work.ny = 4000;
  Entry own = scoring(1, "Mine");
  own.work.steps = 7;
  EXPECT_EQ(standings({own}, {scoring(1, "Old", 1), other}).at(0),
            "No reference result is of this work. The nearest is --size 4000 --steps 100.");
}

}  // namespace
}  // namespace hydro::report
