#pragma once

#include <perfhost/frame_list.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace perfhost::capture {

// An interpreter's code object, as it was at a sample.
struct ListedCode {
  using Shared = std::shared_ptr<const ListedCode>;

  // All that those entries tell of.
  static std::vector<Shared> in(std::span<const std::string_view> entries);

  // BPF cannot read a page that is not in memory.
  bool lacks_text() const { return std::ranges::any_of(texts, &std::string::empty); }

  std::uint64_t id = 0;
  // It points at the texts. If one is lacking it has another id, since a plugin keeps it by that.
  perfhost_listed_code flat{};
  std::array<std::string, PERFHOST_LIST_TEXTS> texts;
};

// A code object is copied with only a few of its samples, and kept here for the others. Any thread
// may call.
class ListedCodes {
 public:
  void take_from(std::span<const std::string_view> entries);
  ListedCode::Shared find(std::uint64_t id) const;  // May be null.
  void forget_if_over(std::size_t most_bytes);

 private:
  mutable std::mutex mutex_;
  boost::unordered_flat_map<std::uint64_t, ListedCode::Shared> codes_;
  std::size_t bytes_ = 0;
};

}  // namespace perfhost::capture
