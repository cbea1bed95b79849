// All that a page shows. It outlives the recordings, and one tree holds the stacks of them all.
#pragma once

#include <map>
#include <perfhost/host.hpp>

#include "listings.hpp"
#include "source_policy.hpp"
#include "time_grid.hpp"

namespace perfhost::html {

struct FileEntry {
  std::string name;
  std::string path;
};

struct FunctionEntry {
  std::string name;
  std::uint32_t file;
  std::string_view kind;

  // What it is matched by in a comparison.
  std::size_t recording;
  std::string source_name;
  std::string own_name;
  std::string parameters;
  std::string source_path;
};

// A node's label is a function, and whether it is inlined at that place.
constexpr std::uint32_t label_of(std::uint32_t function, bool is_inlined) {
  return 2 * function + (is_inlined ? 1 : 0);
}

// The lines of a file that listings show. A comparison may have two states of one file.
struct SourceEntry {
  std::string path;
  Secrecy secrecy;
  std::string problem;  // Why it has no lines.
  std::map<std::uint32_t, std::string> lines;
  std::map<std::uint64_t, std::string> instructions;  // By address. Only with lines, and as secret.
};

struct RecordingEntry {
  std::map<std::string, std::string> facts;
  std::uint64_t start;
  std::uint64_t slot_width;
  std::uint32_t slot_count;
  std::vector<Note> notes;
  std::map<std::int32_t, std::string> process_names;
};

struct ThreadEntry {
  std::int32_t tid = 0;
  std::string name;
  std::int32_t pid = 0;

  auto operator<=>(const ThreadEntry&) const = default;
};

// Why a thread was blocked, and who ended that.
struct Cause {
  std::uint32_t reason;
  std::optional<ThreadEntry> waker;  // None for an interrupt.
  std::uint32_t waker_node;          // The root if the waker is not known.

  auto operator<=>(const Cause&) const = default;
};

struct TrackKey {
  ThreadEntry thread;
  std::uint32_t state = PERFHOST_STATE_RUNNING;

  auto operator<=>(const TrackKey&) const = default;
};

// The samples of one event in one thread under one name, in one state.
struct Track {
  struct Cell {
    std::uint32_t slot;
    std::uint32_t node;
    Weight weight;
    std::uint32_t cause = 0;  // Only of blocked time, and if the series has causes.
  };

  TrackKey key;
  std::uint64_t weight = 0;
  std::vector<Cell> cells;  // In any order. A slot, node and cause may come twice.
};

// One event of one recording.
struct Series {
  std::size_t recording;
  std::string event;
  std::pair<std::uint32_t, std::uint64_t> encoding;
  bool is_time;
  std::optional<std::size_t> baseline;
  std::map<TrackKey, Track> tracks;
  std::vector<Cause> causes;
  std::vector<std::pair<Listing, std::size_t>> listings;  // Each with its source.
};

class Windows;

class Content {
 public:
  // `windows` is null unless the recording is a selection from a store.
  void add(const Host& host, const Profile& profile, const TimeGrid& grid,
           std::size_t listed_functions, Windows* windows);

  // Makes one of the functions that match, gives the series of later recordings their baselines in
  // the first, and drops threads, times and causes, which do not compare. Throws if a recording has
  // no event of the first.
  void compare();

  std::vector<RecordingEntry> recordings;
  std::vector<FileEntry> files;
  std::vector<FunctionEntry> functions;
  CallTree stacks;
  std::vector<SourceEntry> sources;
  std::vector<Series> series;
  std::vector<Series> overviews;  // None, or for each series a timeline without stacks.

 private:
  void add_functions(const Profile& profile, const samples::Functions& own);
  std::size_t add_source(const Profile& profile, const Listing& listing, std::uint32_t file);
  void add_instructions(const Host& host, const Profile& profile, Series& each);

  void merge_functions();
  std::optional<std::size_t> baseline_of(const Series& later) const;

  std::map<std::string, std::uint32_t> file_ids_;
  std::map<std::tuple<std::size_t, std::uint32_t, std::string>, std::size_t> source_ids_;
};

}  // namespace perfhost::html
