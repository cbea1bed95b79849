#include "sender.hpp"

#include "engine/base/executor.hpp"
#include "log.hpp"

namespace perfhost::agent {
namespace {

using namespace std::chrono_literals;

constexpr auto reply_time = 30s;
constexpr auto ending_time = 10s;

}  // namespace

Sender::Sender(const Host& host, const std::string& location, Clock::duration window, Spool& spool)
    : host_(host),
      spool_(spool),
      is_shared_(!scheme_of(location).empty()),
      window_(window),
      store_({host, location, reply_time, [this] { return Clock::now() >= deadline_.load(); }}) {
  // Or else the first sign of a mistyped path would come with the first window.
  if (!is_shared_) store_.create();
  thread_ = start_thread([this](const std::stop_token& stop) { run(stop); });
}

void Sender::finish() {
  deadline_ = Clock::now() + ending_time;
  thread_.request_stop();
  thread_.join();
}

// By chance, so that the machines of a fleet do not all come at once.
void Sender::sleep_up_to(Clock::duration longest, const std::stop_token& stop) {
  const Clock::duration time(
      std::uniform_int_distribution<Clock::rep>(0, longest.count())(random_));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
}

// Its words may differ each time, as when they give a duration.
void Sender::note_failure(const std::string& problem) {
  if (!std::exchange(problem_, problem).empty() && Clock::now() < next_warning_) return;
  next_warning_ = Clock::now() + 10min;
  host_.warn("cannot write to the store, so windows wait in the spool: " + problem);
}

void Sender::prune_if_due() try {
  if (Clock::now() < next_pruning_) return;
  next_pruning_ = Clock::now() + 1h;
  store_.prune();
} catch (const std::exception& error) {
  if (deadline_.load() == Clock::time_point::max())
    host_.warn(fmt::format("cannot remove old windows from the store: {}", error.what()));
}

// False if there is none, after a stop.
bool Sender::send_first(const std::stop_token& stop) {
  const bool is_idle = spool_.totals().waiting.windows == 0;
  const auto window = spool_.await_first(stop);
  if (!window) return false;
  if (is_idle && is_shared_) sleep_up_to(window_ / 2, stop);
  const auto outcome = store_.write(*window);
  if (!std::exchange(problem_, {}).empty()) tell("The store takes windows again");
  outcome == WindowOutcome::expired ? spool_.drop_first("it is older than the store keeps")
                                    : spool_.remove_first();
  if (!stop.stop_requested()) prune_if_due();
  return true;
}

void Sender::run(const std::stop_token& stop) {
  try {
    if (is_shared_) store_.status();  // To say at once if the location is wrong.
  } catch (const std::exception& error) {
    note_failure(error.what());
  }
  constexpr Clock::duration first_delay = 500ms;
  for (auto delay = first_delay; Clock::now() < deadline_.load();) {
    const bool is_last_try = stop.stop_requested();
    try {
      if (!send_first(stop)) return;
      delay = first_delay;
    } catch (const std::exception& error) {
      note_failure(error.what());
      if (is_last_try) return;
      delay = std::min<Clock::duration>({2 * delay, 2 * window_, 2min});
      sleep_up_to(delay, stop);
    }
  }
}

}  // namespace perfhost::agent
