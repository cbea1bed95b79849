// The rows of several recordings, matched by what their keys show.
#pragma once

#include <map>
#include <perfhost/analysis.hpp>

namespace perfhost::diff {

struct Weight {
  std::uint64_t period = 0;
  std::uint64_t samples = 0;
  double squares = 0;  // Of the samples' periods: the variance of their sum.

  Weight& operator+=(const Weight& other) {
    return *this = {period + other.period, samples + other.samples, squares + other.squares};
  }
};

struct KeyCell {
  std::string text;
  std::string label;
  std::uint64_t number = 0;
  std::string source_path = {};  // Of an imported function, or one that an unwinder added.

  auto operator<=>(const KeyCell&) const = default;
};

struct KeyColumn {
  std::string name;
  std::string heading;
  std::uint32_t type;
};

// One event. Each vector of weights has one for each recording, the baseline first.
struct Comparison {
  std::string event;
  std::vector<KeyColumn> keys;
  std::vector<Weight> wholes;
  std::map<std::vector<KeyCell>, std::vector<Weight>> rows;
};

struct Sources {
  std::vector<std::string> paths;
  bool force = false;
  Filter filter;
  NameSources names;
  Grouping grouping{.keys = "dso,symbol"};
  bool needs_variance = false;  // Otherwise a row's periods are taken to be alike, which is faster.
};

// Opens one of the recordings, with its part of the filter.
Recording open_recording(const Host& host, const Sources& sources, std::size_t file,
                         bool wants_sums = false);

// One for each event of the baseline that another recording has too.
std::vector<Comparison> compare(const Host& host, const Sources& sources);

}  // namespace perfhost::diff
