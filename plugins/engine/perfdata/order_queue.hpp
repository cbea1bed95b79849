#pragma once

#include <deque>
#include <queue>
#include <vector>

#include "engine/perfdata/stretch.hpp"

namespace perfhost::perfdata {

// Puts stretches in time order, and cuts them so that no sample passes a record of another kind.
class OrderQueue {
 public:
  // What one thread takes on at a time: about so many samples, or fewer large ones.
  static constexpr std::size_t slice_load = 512;
  static std::size_t load_of(const Stretch& stretch) {
    return std::max<std::size_t>(stretch.samples, 1) + stretch.size / 256;
  }

  OrderQueue(const EventIndex& events, kernel::ByteOrder order) : events_(events), order_(order) {}

  // In the file's order.
  void push(Stretch stretch) {
    stretch.place = next_place_++;
    (stretch.samples != 0 ? samples_ : others_).push(stretch);
  }

  // Makes every record up to this time available. Call it when all are taken, or with a later time.
  void release_up_to(std::uint64_t time);
  bool has_released() const {
    return !samples_.released.empty() || !others_.released.empty() || !rests_.empty();
  }

  // Appends the next released stretches, and gives their load. With `ends_cleanly`, none of their
  // samples is later than any that is left, so that slices can be put in order one by one.
  std::size_t take_slice(std::vector<Stretch>& stretches, bool ends_cleanly);

  // About how many bytes it takes to know what is queued.
  std::size_t footprint() const { return samples_.footprint() + others_.footprint(); }

 private:
  using Key = Stretch::Key;

  struct Later {
    bool operator()(const Stretch& a, const Stretch& b) const { return a.key() > b.key(); }
  };

  struct Line {
    void push(const Stretch& stretch) {
      earliest = std::min(earliest, stretch.time);
      waiting.push_back(stretch);
    }
    void release_up_to(std::uint64_t time);
    Key key_after(std::size_t load) const;
    // Half are released at once, and then stand in both places.
    std::size_t footprint() const {
      return (waiting.size() + released.size()) * sizeof(Stretch) * 3 / 2;
    }

    std::deque<Stretch> waiting;
    std::uint64_t earliest = UINT64_MAX;  // Of those.
    std::vector<Stretch> released;        // The earliest last.
  };

  std::optional<Stretch> take_samples(Key before, Key cut);

  const EventIndex& events_;
  kernel::ByteOrder order_;
  Line samples_;
  Line others_;
  std::priority_queue<Stretch, std::vector<Stretch>, Later>
      rests_;  // Of released ones that were cut.
  std::uint64_t limit_ = 0;
  std::uint64_t next_place_ = 0;
};

}  // namespace perfhost::perfdata
