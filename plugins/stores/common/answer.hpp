#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <perfhost/stored_profile.hpp>
#include <span>
#include <vector>

#include "support/id_index.hpp"

namespace perfhost::stores {

// The store refers to something that it lacks.
class Incomplete : public Error {
 public:
  using Error::Error;
};

// Numbers a store's own keys from 0, and notes which of them have been described.
class Keys {
 public:
  std::uint32_t add(std::uint64_t key);
  // The number of a key that was added and is described here for the first time, or no_id.
  std::uint32_t describe(std::uint64_t key);

  const std::vector<std::uint64_t>& all() const { return keys_; }
  std::size_t undescribed() const { return keys_.size() - described_; }

 private:
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> numbers_;
  std::vector<std::uint64_t> keys_;
  std::vector<bool> is_described_;
  std::size_t described_ = 0;
};

// Builds what `read` gives. A store adds the sums, and then describes the series and stacks that
// they use, and then the frames. It may describe one twice, or one that is not used.
class Answer {
 public:
  void add_sum(std::uint64_t series, std::uint64_t stack, std::uint64_t time, std::uint64_t samples,
               std::uint64_t period);

  const std::vector<std::uint64_t>& stack_keys() const { return stack_keys_.all(); }
  const std::vector<std::uint64_t>& frame_keys() const { return frame_keys_.all(); }

  void describe_series(std::uint64_t key, Series series);
  void describe_stack(std::uint64_t key, std::span<const std::uint64_t> innermost_first);
  void describe_frame(std::uint64_t key, StoredFrame frame);

  // The order of all in it follows from the content alone. Throws Incomplete.
  StoredProfile finish() &&;

 private:
  Keys series_keys_;
  Keys stack_keys_;
  Keys frame_keys_;
  IdIndex sum_index_;
  StoredProfile found_;                      // Its stacks lie in the order of their descriptions.
  std::vector<std::uint32_t> found_stacks_;  // The number of each one's key.
};

}  // namespace perfhost::stores
