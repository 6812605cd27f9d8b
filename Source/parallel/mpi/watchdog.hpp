#pragma once

#include <mpi.h>

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "parallel/allowance.hpp"
#include "parallel/mpi/mailbox.hpp"
#include "parallel/roll_call.hpp"
#include "parallel/world.hpp"

namespace hydro {

// Every wait for another rank, and this rank's part in the roll calls.
//
// A thread counts ticks. The program's own thread serves each tick if it comes by, which costs a wait no more
// than the comparison of two numbers. While that thread is at other work the counting one serves, so a rank
// that compiles or writes still answers. They take turns in MPI under one lock.
class Watchdog {
 public:
  using Lock = std::unique_lock<std::recursive_mutex>;

  // Collective.
  Watchdog(int rank, int size);

  // `patience` is the seconds for which a rank may be silent. Without this call no rank is ever given up.
  void start(double patience);

  // Hold it for every call to MPI.
  [[nodiscard]] Lock lock() const { return Lock(mutex_); }
  // The same, but it throws `RanksLost` if the job cannot go on.
  [[nodiscard]] Lock enter() const;

  // Whether the requests are complete, or never will be. The caller holds the lock.
  bool poll(std::span<MPI_Request> requests);
  // Throws `RanksLost` if they never will be. The caller holds the lock.
  void wait(std::span<MPI_Request> requests);

  // The messages of an exchange may be in a device's memory, which only the program's thread can be sure to
  // reach.
  void note_exchange(bool is_under_way) { has_exchange_.store(is_under_way, std::memory_order_relaxed); }

  // These are World's.
  void identify(std::vector<Identity> identities);
  void at_loss(std::function<void(const Loss&)> action);
  [[nodiscard]] std::optional<Loss> loss() const;
  void wait_to_speak();
  void post(const std::string& text);
  World::Texts posted();
  [[noreturn]] void end_job();

  // Takes the last letters out of MPI, after a barrier.
  void leave();
  void keep_out_of_mpi() { has_left_ = true; }

 private:
  void watch();
  void serve();
  void serve_if_due();
  void read_mail();
  void wait_until(const std::function<bool()>& condition);
  void last_words(const Loss& loss);
  [[nodiscard]] std::int64_t ticks_for(const Allowance::Terms& terms) const;

  int rank_;
  double patience_ = 0;
  mutable std::recursive_mutex mutex_;
  Mailbox mailbox_;
  RollCall roll_call_;
  std::vector<Identity> identities_;
  std::optional<Loss> loss_;
  int roll_calls_ = 0;  // that `loss_` takes in
  bool is_speaking_ = false;
  bool has_farewell_ = false;
  std::int64_t ticks_waited_ = 0;

  // Of `post`: how many there were, this rank's text, where that went, and the others' with their numbers.
  int posts_ = 0;
  std::string post_;
  int posted_to_ = 0;
  std::map<int, std::pair<int, std::string>> posted_;

  std::atomic<std::int64_t> ticks_ = 0;
  std::atomic<std::int64_t> served_ = 0;
  std::atomic<std::int64_t> ticks_without_sign_ = 0;
  std::atomic<bool> has_exchange_ = false;
  std::atomic<bool> has_left_ = false;

  std::mutex actions_mutex_;
  std::vector<std::function<void(const Loss&)>> actions_;
  std::jthread thread_;  // last, so that it ends first
};

}  // namespace hydro
