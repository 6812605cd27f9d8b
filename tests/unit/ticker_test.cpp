#include "system/ticker.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <future>
#include <mutex>

namespace hydro {
namespace {

TEST(Ticker, LeavesStopSignalsToOthersAndTakesItsOwnFaults) {
  std::promise<sigset_t> mask;
  std::once_flag first_tick;
  const std::jthread ticker = start_ticker(0.001, [&] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    std::call_once(first_tick, [&] { mask.set_value(blocked); });
  });
  const sigset_t blocked = mask.get_future().get();
  for (const int stop : {SIGINT, SIGTERM, SIGUSR1}) EXPECT_EQ(sigismember(&blocked, stop), 1) << stop;
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL})
    EXPECT_EQ(sigismember(&blocked, fault), 0) << fault;
}

}  // namespace
}  // namespace hydro
