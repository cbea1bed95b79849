#pragma once

#include "engine/query/browsing/query.hpp"
#include "engine/query/grouping/paths.hpp"
#include "support/languages.hpp"

namespace perfhost::browsing {

class Grouped;

// The stacks of a scene as a tree, which is worked out only as far as it is looked at.
class Flame {
 public:
  struct Frame {
    std::string name;
    Weight weight;
    Frame* parent = nullptr;
    std::uint32_t depth = 0;
    SymbolId symbol = SymbolId::none();
    std::uint32_t file_kind = PERFHOST_FILE_UNKNOWN;
    std::optional<Language> language;
    bool is_inlined = false;

    std::vector<grouping::Chains> unread;
    std::vector<Frame> children;
  };

  struct Box {
    Frame* frame;
    int left;
    int right;
  };

  Flame(const Scene& scene, bool is_inverted);
  Flame(const Flame&) = delete;
  Flame& operator=(const Flame&) = delete;
  ~Flame();

  Frame& root() { return root_; }
  // The frame with the same callers as one of another flame, or the nearest above it.
  Frame& find_like(const Frame& other);

  // By depth, from left to right. `zoomed` and its callers take the whole width.
  std::vector<std::vector<Box>> lay_out(Frame& zoomed, int width);

  double percent_of(const Frame& frame) const;
  std::uint64_t samples_of(const Frame& frame) const;
  // The share of the stacks that have a function whose name matches.
  double percent_matching(std::string_view pattern) const;
  Subjects subjects_of(const Frame& frame) const;

 private:
  std::vector<Frame>& children_of(Frame& frame);
  Frame make_frame(grouping::FrameName name, Frame& parent) const;

  std::unique_ptr<Grouped> grouped_;
  grouping::Paths::Splitter splitter_;
  std::vector<grouping::Chains> all_;
  std::uint64_t whole_ = 0;
  Frame root_{"all"};
};

}  // namespace perfhost::browsing
