#include "system/ticker.hpp"

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <utility>

namespace hydro {

std::jthread start_ticker(double seconds, std::function<void()> tick) {
  const auto pause = std::chrono::round<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
  return std::jthread([pause, tick = std::move(tick)](const std::stop_token& stop) {
    sigset_t blocked;
    sigfillset(&blocked);
    // A fault whose signal is blocked would end the process without MPI's report of it.
    for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
    pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wake;
    while (!wake.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) tick();
  });
}

}  // namespace hydro
