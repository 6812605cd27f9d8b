#include "simulation/marks.hpp"

#include <gtest/gtest.h>

#include <random>

namespace hydro {
namespace {

Clock clock_at(std::int64_t step, double time) {
  Clock clock{};
  clock.step = step;
  clock.time = time;
  return clock;
}

TEST(Marks, StepsAreMultiplesAndDoNotOverflow) {
  EXPECT_EQ(Interval{5}.next_after(clock_at(4, 0)).step, 5);
  EXPECT_EQ(Interval{5}.next_after(clock_at(5, 0)).step, 10);
  EXPECT_EQ(Interval{no_step_limit - 1}.next_after(clock_at(no_step_limit - 1, 0)).step, no_step_limit);
  EXPECT_FALSE(Interval{}.next_after(clock_at(5, 1)).is_reached(clock_at(1'000'000, 1e300)));
}

TEST(Marks, EachTimeIsReachedOnceWhereverTheClockLands) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const Interval interval{0, std::pow(10.0, std::uniform_real_distribution(-9.0, 3.0)(random))};
    double time = 0;
    for (int count = 1; count < 200; ++count) {
      const double mark = interval.next_after(clock_at(0, time)).time;
      ASSERT_LE(mark, count * interval.time);
      ASSERT_NEAR(mark / interval.time, count, 1e-12);
      ASSERT_EQ(interval.next_after(clock_at(0, std::nextafter(mark, 0.0))).time, mark);
      time = mark;
    }
  }
}

TEST(Marks, TimesTooDenseToCountStillLieAhead) {
  for (const double spacing : {1e-17, 1e-300, 5e-324}) {
    const double mark = Interval{0, spacing}.next_after(clock_at(0, 1000)).time;
    EXPECT_GT(mark, 1000);
    EXPECT_LT(mark, 1000 + 1e-9);
  }
}

}  // namespace
}  // namespace hydro
