// All that a page shows. It outlives the recordings, and one tree holds the stacks of them all.
#pragma once

#include <map>

#include "listings.hpp"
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
};

struct RecordingEntry {
  std::map<std::string, std::string> facts;
  std::uint64_t start;
  std::uint64_t slot_width;
  std::uint32_t slot_count;
};

// The samples of one event in one thread.
struct Track {
  struct Cell {
    std::uint32_t slot;
    std::uint32_t node;
    samples::Weight weight;
  };

  std::string name;
  std::int32_t tid;
  std::uint64_t weight = 0;
  std::vector<Cell> cells;  // In any order. A slot and node may come twice.
};

// One event of one recording.
struct Series {
  std::size_t recording;
  std::string event;
  std::pair<std::uint32_t, std::uint64_t> encoding;
  bool is_time;
  std::optional<std::size_t> baseline;
  std::map<std::int32_t, Track> tracks;
  std::vector<Listing> listings;
};

class Content {
 public:
  void add(const Profile& profile, const TimeGrid& grid, std::size_t listed_functions);

  // Gives the series of later recordings their baselines in the first, and drops threads and times,
  // which do not compare. Throws if a recording has no event of the first.
  void compare();

  std::vector<RecordingEntry> recordings;
  std::vector<FileEntry> files;
  std::vector<FunctionEntry> functions;
  std::vector<samples::CallTree::Node> nodes{{0, 0}};  // A label is a function.
  std::vector<Series> series;

 private:
  std::uint32_t function_id(const samples::Function& function);
  std::uint32_t node_id(std::uint32_t parent, std::uint32_t function);
  std::optional<std::size_t> baseline_of(const Series& later) const;

  std::map<std::string, std::uint32_t> file_ids_;
  std::map<std::tuple<std::uint32_t, std::string_view, std::string>, std::uint32_t> function_ids_;
  std::map<std::pair<std::string_view, std::string>, std::uint32_t> baseline_functions_;
  std::size_t baseline_file_count_ = 0;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> node_ids_;
};

}  // namespace perfhost::html
