#include "window_maker.hpp"

#include <malloc.h>

#include <random>

#include "support/content_ids.hpp"

namespace perfhost::agent {
namespace {

// It keeps the disk space of deleted programs for so long.
constexpr std::chrono::minutes longest_generation(10);
constexpr std::size_t most_bytes_of_codes = 8 << 20;

std::uint64_t random_id() {
  std::random_device source;
  return pack(source(), source());
}

}  // namespace

WindowMaker::WindowMaker(Generation::Setup setup, std::uint64_t most_memory, Spool& spool)
    : setup_(std::move(setup)), memory_(most_memory), spool_(spool), last_id_(random_id()) {
  thread_ = start_thread([this](const std::stop_token&) {
    try {
      run();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      parcels_.close();
    }
  });
}

void WindowMaker::finish() {
  parcels_.close();
  thread_.join();
  if (failure_) std::rethrow_exception(failure_);
}

void WindowMaker::run() {
  while (const auto parcel = parcels_.pop()) {
    parcel->held_files ? start_generation(*parcel) : generation_->play(*parcel);
    if (parcel->window_end) end_window(*parcel->window_end);
    memory_.release_files_if_many();
    // The limit holds only between windows, since all of it may be needed again at once.
    if (!has_asked_ && (generation_->is_crowded() || generation_->age() > longest_generation ||
                        (parcel->window_end && memory_.is_over_limit())))
      wants_generation_ = has_asked_ = true;
  }
}

void WindowMaker::start_generation(const Parcel& present) {
  if (generation_) generation_->move_sums_to(window_);
  generation_ = std::make_unique<Generation>(setup_, present, generation_.get());
  setup_.stream.link->codes.forget_if_over(most_bytes_of_codes);
  has_asked_ = false;
  malloc_trim(0);
}

// Two runs, or one whose date was set back, may have windows that are alike and must both count.
void WindowMaker::end_window(const Parcel::WindowEnd& end) {
  generation_->end_waits(end.time);
  generation_->move_sums_to(window_);
  Window window{0, end.start, end.end, window_.take()};
  window.id = last_id_ = ContentHash().add(last_id_).add(content_id(window)).value();
  spool_.add(window, end.next_start);
}

}  // namespace perfhost::agent
