#include "parallel/mpi/watchdog.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "system/ticker.hpp"

namespace hydro {
namespace {

// The tags of posts count up from the last.
enum Tag { roll_call_tag, farewell_tag, post_tag };

// How long the counting thread keeps out of an exchange. It is well within a roll call.
constexpr int exchange_ticks = 10;

constexpr auto failed = static_cast<int>(ExitStatus::failed);

}  // namespace

Watchdog::Watchdog(int rank, int size) : rank_(rank), roll_call_(rank, size), identities_(size) {}

void Watchdog::start(double patience) {
  patience_ = patience;
  thread_ = start_ticker(tick_seconds, [this] {
    watch();
    ++ticks_;
  });
}

std::int64_t Watchdog::ticks_for(const Allowance::Terms& terms) const {
  return static_cast<std::int64_t>(terms.seconds(patience_) / tick_seconds);
}

void Watchdog::watch() {
  ticks_without_sign_ = take_sign_of_life() ? 0 : ticks_without_sign_ + 1;
  if (served_ == ticks_ || (has_exchange_ && ticks_without_sign_ < exchange_ticks)) return;
  if (const Lock lock(mutex_, std::try_to_lock); lock && !MpiLoan::is_out() && !has_left_) return serve();

  // The program is inside MPI, so no rank can be asked. The first rank gets a start, to speak alone.
  const std::int64_t limit = ticks_for({MpiLoan::is_out() ? Activity::files : Activity::other});
  if (ticks_ - served_ <= limit + (rank_ == 0 ? 0 : 100 + rank_)) return;
  last_words({{},
              fmt::format("rank {} on {} has waited inside MPI for {:.0f} s, where it cannot ask which rank "
                          "has stopped answering",
                          rank_, host_name(), static_cast<double>(limit) * tick_seconds)});
  std::_Exit(failed);
}

void Watchdog::read_mail() {
  for (auto& [from, tag, text] : mailbox_.collect()) {
    if (tag == roll_call_tag) roll_call_.hear(from, text);
    if (tag == farewell_tag) has_farewell_ = true;
    if (tag >= post_tag && tag - post_tag > posted_[from].first)
      posted_[from] = {tag - post_tag, std::move(text)};
  }
}

void Watchdog::serve() {
  served_ = ticks_.load();
  read_mail();
  const Allowance::Terms terms = Allowance::in_force();
  const std::int64_t limit = ticks_for(terms);
  // By then a rank that keeps this one waiting would have been found.
  const bool is_starved =
      !loss_ && terms.activity == Activity::steps && ticks_waited_ > 3 * limit + roll_call_.length_in_ticks();
  const Answer own = ticks_without_sign_ > limit ? Answer::stuck
                     : is_starved                ? Answer::starved
                                                 : Answer::well;
  for (auto& [to, text] :
       roll_call_.tick(own, ticks_for({MpiLoan::is_out() ? Activity::files : Activity::steps}))) {
    mailbox_.send({to, roll_call_tag, std::move(text)});
  }
  if (std::exchange(roll_calls_, roll_call_.closed()) == roll_call_.closed()) return;

  loss_ = roll_call_.loss(identities_);
  const int speaker = roll_call_.speaker();
  if (speaker == rank_ && !roll_call_.survives(rank_)) {
    last_words(*loss_);
    MPI_Abort(MPI_COMM_WORLD, failed);
  }
  if (posts_ > 0 && std::exchange(posted_to_, speaker) != speaker) {
    mailbox_.send({speaker, post_tag + posts_, post_});
  }
}

void Watchdog::serve_if_due() {
  if (served_.load(std::memory_order_relaxed) == ticks_.load(std::memory_order_relaxed)) return;
  ++ticks_waited_;
  serve();
}

Watchdog::Lock Watchdog::enter() const {
  Lock held = lock();
  if (loss_) throw RanksLost(*loss_);
  return held;
}

bool Watchdog::poll(std::span<MPI_Request> requests) {
  if (loss_) return true;
  int are_done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are_done, MPI_STATUSES_IGNORE);
  // A loop that goes on polling after the end is waiting for its device.
  if (are_done == 0) give_sign_of_life();
  serve_if_due();
  if (are_done != 0) ticks_waited_ = 0;
  return are_done != 0;
}

void Watchdog::wait(std::span<MPI_Request> requests) {
  give_sign_of_life();
  while (!poll(requests)) {
  }
  if (loss_) throw RanksLost(*loss_);
}

void Watchdog::wait_until(const std::function<bool()>& condition) {
  while (!condition()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    give_sign_of_life();
    // A roll call moves on only at a tick, but a long letter needs many calls.
    read_mail();
    serve_if_due();
  }
}

void Watchdog::identify(std::vector<Identity> identities) {
  const Lock held = lock();
  identities_ = std::move(identities);
}

void Watchdog::at_loss(std::function<void(const Loss&)> action) {
  const std::scoped_lock held(actions_mutex_);
  actions_.insert(actions_.begin(), std::move(action));
}

std::optional<Loss> Watchdog::loss() const {
  const Lock held = lock();
  return loss_;
}

void Watchdog::wait_to_speak() {
  const Lock held = lock();
  wait_until([&] { return roll_call_.speaker() == rank_ && !roll_call_.is_open(); });
  if (std::exchange(is_speaking_, true) || !loss_->may_be_cut_off) return;
  // If the other side is well, it speaks first.
  const std::int64_t turn = ticks_ + 2 * static_cast<std::int64_t>(roll_call_.length_in_ticks());
  wait_until([&] { return ticks_ >= turn; });
}

void Watchdog::post(const std::string& text) {
  const Lock held = lock();
  post_ = text;
  posted_to_ = roll_call_.speaker();
  mailbox_.send({posted_to_, post_tag + ++posts_, post_});
}

World::Texts Watchdog::posted() {
  const Lock held = lock();
  const auto has_posted = [&](int rank) { return posted_[rank].first == posts_; };
  wait_until([&] {
    if (loss_ && !is_speaking_) throw RanksLost(*loss_);
    return std::all_of(roll_call_.survivors().begin(), roll_call_.survivors().end(), has_posted);
  });
  World::Texts texts(identities_.size());
  for (const int rank : roll_call_.survivors()) texts[rank] = std::move(posted_[rank].second);
  return texts;
}

void Watchdog::last_words(const Loss& loss) {
  const std::scoped_lock held(actions_mutex_);
  for (const auto& action : std::exchange(actions_, {})) action(loss);
  static_cast<void>(std::fflush(nullptr));
}

void Watchdog::end_job() {
  wait_to_speak();
  {
    const Allowance allowance({Activity::files});
    last_words(loss().value());
  }
  const Lock held = lock();
  MPI_Abort(MPI_COMM_WORLD, failed);
  std::_Exit(failed);
}

void Watchdog::leave() {
  const Lock held = lock();
  wait_until([&] { return !roll_call_.is_open(); });
  if (loss_) throw RanksLost(*loss_);
  keep_out_of_mpi();
  // Letters from one rank keep their order, so none follows this one.
  mailbox_.send({roll_call_.neighbour(1), farewell_tag, ""});
  while (!has_farewell_ || !mailbox_.is_idle()) read_mail();
}

}  // namespace hydro
