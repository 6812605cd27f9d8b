#pragma once

#include <functional>
#include <thread>

namespace hydro {

// Calls `tick` after each pause of so many seconds, from a thread that leaves stop signals to others.
// Destroying the result ends that at once, or after the call that is under way.
[[nodiscard]] std::jthread start_ticker(double seconds, std::function<void()> tick);

}  // namespace hydro
