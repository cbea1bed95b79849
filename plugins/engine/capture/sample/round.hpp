#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::capture {

// All that the buffers held at one moment.
struct Round {
  struct Part {
    std::string records;    // As the kernel wrote them.
    std::string rewritten;  // Those that are ready for the file instead.
  };

  // Of the buffers that tell of processes. One thread follows these, in time order.
  Part tracked;
  // Up to this time `tracked` lacks nothing, and that covers what the samples of `parts` need.
  std::uint64_t settled_time = 0;
  bool is_played = false;
  // Of the other buffers, one for each group of them.
  std::vector<Part> parts;

  std::size_t size() const {
    std::size_t bytes = tracked.records.size() + tracked.rewritten.size();
    for (const auto& part : parts) bytes += part.records.size() + part.rewritten.size();
    return bytes;
  }
  // It keeps its memory: fresh memory would cost a page fault for every other sample.
  void clear() {
    is_played = false;
    clear(tracked);
    for (auto& part : parts) clear(part);
  }

 private:
  static void clear(Part& part) {
    part.records.clear();
    part.rewritten.clear();
  }
};

}  // namespace perfhost::capture
