#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <perfhost/host.hpp>
#include <perfhost/stored_profile.hpp>

#include "spool_folder.hpp"

namespace perfhost::agent {

// The windows that wait for the store, oldest first: a file for each, or memory while the disk is
// full. The first leaves only when the store has answered, since it may be there already. Any other
// that there is no room for is dropped, with a warning. Any thread may call.
//
// A mark in the folder has the date from which samples are in memory alone. If it is there at the
// start, the last agent was killed.
class Spool {
 public:
  struct Tally {
    std::uint64_t windows = 0;
    std::uint64_t samples = 0;
  };
  struct Totals {
    Tally stored;
    Tally dropped;
    Tally waiting;
  };

  Spool(const Host& host, const std::string& path, std::uint64_t most_bytes);

  const std::string& path() const { return folder_.path(); }

  void begin(std::uint64_t start);  // Of the first window.
  // An empty one is left out. `next_start` is 0 after the last.
  void add(const Window& window, std::uint64_t next_start);
  void close();  // Drops what is in memory alone.

  // Nothing if there is none by the time of a stop.
  std::optional<Window> await_first(const std::stop_token& stop);
  void remove_first();
  void drop_first(std::string_view reason);

  Totals totals() const;

 private:
  struct Entry {
    std::uint64_t start;
    std::uint64_t id;
    std::uint64_t samples;
    std::uint64_t size;
    std::string unsaved;  // Its file, until that is on disk.

    std::string name() const;
  };

  void take_stock();
  void save(Entry& entry);
  void save_all();
  void make_room(std::uint64_t size);
  void limit_memory();
  void remove(std::size_t index, Tally& tally);
  void drop(std::size_t index, std::string_view reason);
  void move_mark();
  void warn_if_behind();

  Host host_;
  SpoolFolder folder_;
  std::uint64_t most_bytes_;
  mutable std::mutex mutex_;
  std::condition_variable_any has_windows_;
  std::deque<Entry> entries_;
  std::uint64_t bytes_ = 0;  // Of all of them.
  std::uint64_t open_start_ = 0;
  std::string mark_;
  std::string disk_problem_;
  std::size_t next_warning_ = 2;  // At so many windows.
  Totals totals_;
};

}  // namespace perfhost::agent
