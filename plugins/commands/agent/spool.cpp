#include "spool.hpp"

#include <algorithm>
#include <system_error>

#include "engine/query/windows/window_file.hpp"
#include "engine/query/windows/window_sums.hpp"
#include "log.hpp"
#include "support/selection.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::agent {
namespace {

constexpr std::string_view mark_prefix = "unsaved-since-";
constexpr std::uint64_t most_unsaved_bytes = 8 << 20;

std::uint64_t in_blocks(std::uint64_t bytes) {
  constexpr std::uint64_t block = 4096;
  return (bytes + block - 1) / block * block;
}

}  // namespace

// It says all that a warning needs, even if the file is damaged.
std::string Spool::Entry::name() const {
  return fmt::format("{:020}-{:016x}-{}.window", start, id, samples);
}

Spool::Spool(const Host& host, const std::string& path, std::uint64_t most_bytes)
    : host_(host), folder_(path), most_bytes_(most_bytes) {
  take_stock();
}

void Spool::take_stock() {
  std::uint64_t unsaved_since = 0;
  for (const auto& name : folder_.names()) {
    if (name.starts_with(mark_prefix)) {
      unsaved_since = TextScanner(std::string_view(name).substr(mark_prefix.size())).number();
      folder_.remove(name);
      continue;
    }
    TextScanner fields(name);
    Entry entry{fields.number(), fields.number(16), fields.number()};
    if (entry.name() != name) continue;
    entry.size = in_blocks(folder_.size_of(name));
    bytes_ += entry.size;
    entries_.push_back(std::move(entry));
  }
  if (unsaved_since == 0) return;
  // It may have been killed between saving a window and moving the mark.
  const bool is_saved = std::ranges::count(entries_, unsaved_since, &Entry::start) != 0;
  host_.warn(fmt::format("the last agent did not end in order, and dropped its samples {} {}",
                         is_saved ? "after the window of" : "from", moment_text(unsaved_since)));
}

void Spool::begin(std::uint64_t start) {
  const std::scoped_lock lock(mutex_);
  open_start_ = start;
  move_mark();
}

// Renaming needs no room on the disk.
void Spool::move_mark() {
  const auto unsaved =
      std::ranges::find_if(entries_, [](const Entry& each) { return !each.unsaved.empty(); });
  const std::uint64_t since = unsaved != entries_.end() ? unsaved->start : open_start_;
  const auto name = since != 0 ? fmt::format("{}{}", mark_prefix, since) : "";
  if (name == mark_) return;
  if (name.empty()) return folder_.remove(std::exchange(mark_, {}));
  try {
    if (mark_.empty() || !folder_.rename(mark_, name)) folder_.write(name, {});
    mark_ = name;
  } catch (const std::system_error&) {
    return;  // Saving a window will fail too, and say why.
  }
}

void Spool::remove(std::size_t index, Tally& tally) {
  const auto entry = entries_.begin() + static_cast<std::ptrdiff_t>(index);
  ++tally.windows;
  tally.samples += entry->samples;
  bytes_ -= entry->size;
  folder_.remove(entry->name());
  entries_.erase(entry);
}

void Spool::drop(std::size_t index, std::string_view reason) {
  const auto& entry = entries_[index];
  host_.warn(fmt::format("dropped the window of {}, with {}: {}", moment_text(entry.start),
                         counted(entry.samples, "sample"), reason));
  remove(index, totals_.dropped);
}

void Spool::make_room(std::uint64_t size) {
  while (bytes_ + size > most_bytes_ && entries_.size() > 1)
    drop(1, "the spool is full (see --spool-size)");
}

void Spool::save(Entry& entry) {
  folder_.write(entry.name(), entry.unsaved);
  std::string().swap(entry.unsaved);
}

void Spool::save_all() try {
  for (auto& entry : entries_) {
    if (!entry.unsaved.empty()) save(entry);
  }
  disk_problem_.clear();
} catch (const std::system_error& error) {
  if (std::exchange(disk_problem_, error.code().message()) != error.code().message())
    host_.warn(fmt::format("windows wait in memory, since {} cannot be written: {}", path(),
                           disk_problem_));
}

void Spool::limit_memory() {
  std::uint64_t bytes = 0;
  for (std::size_t index = entries_.size(); index-- > 1;) {
    bytes += entries_[index].unsaved.size();
    if (bytes > most_unsaved_bytes && !entries_[index].unsaved.empty()) drop(index, disk_problem_);
  }
}

void Spool::warn_if_behind() {
  if (entries_.size() < next_warning_) return;
  next_warning_ = 2 * entries_.size();
  host_.warn(fmt::format("behind: {} windows wait for the store, the oldest of {}", entries_.size(),
                         moment_text(entries_.front().start)));
}

void Spool::add(const Window& window, std::uint64_t next_start) {
  auto file = window.profile.sums.empty() ? "" : windows::pack_window(window);
  const std::scoped_lock lock(mutex_);
  if (const std::uint64_t size = in_blocks(file.size()); size != 0) {
    make_room(size);
    entries_.push_back(
        {window.start, window.id, windows::count_samples(window.profile), size, std::move(file)});
    bytes_ += size;
    make_room(0);
    if (next_start != 0) warn_if_behind();
  }
  save_all();
  limit_memory();
  open_start_ = next_start;
  move_mark();
  has_windows_.notify_all();
}

void Spool::close() {
  const std::scoped_lock lock(mutex_);
  save_all();
  for (std::size_t index = entries_.size(); index-- != 0;) {
    if (entries_[index].unsaved.empty()) continue;
    drop(index, disk_problem_ + (index == 0 ? ", and the store has not confirmed it" : ""));
  }
  move_mark();
}

std::optional<Window> Spool::await_first(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (has_windows_.wait(lock, stop, [this] { return !entries_.empty(); })) {
    const auto& entry = entries_.front();
    try {
      return windows::unpack_window(entry.unsaved.empty() ? folder_.read(entry.name())
                                                          : entry.unsaved);
    } catch (const std::system_error& error) {
      if (const int cause = error.code().value();
          cause == EMFILE || cause == ENFILE || cause == ENOMEM)
        throw;
      drop(0, error.what());
    } catch (const std::runtime_error& error) {
      drop(0, error.what());
    }
  }
  return std::nullopt;
}

void Spool::remove_first() {
  const std::scoped_lock lock(mutex_);
  remove(0, totals_.stored);
  move_mark();
  if (!entries_.empty()) return;
  if (std::exchange(next_warning_, 2) != 2) tell("Caught up with the store");
}

void Spool::drop_first(std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  drop(0, reason);
  move_mark();
}

Spool::Totals Spool::totals() const {
  const std::scoped_lock lock(mutex_);
  auto totals = totals_;
  totals.waiting.windows = entries_.size();
  for (const auto& entry : entries_) totals.waiting.samples += entry.samples;
  return totals;
}

}  // namespace perfhost::agent
