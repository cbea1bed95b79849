#pragma once

#include <atomic>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <mutex>
#include <string>
#include <vector>

namespace perfhost::capture {

// Gives an address to each frame that is no code: the mark of a cut, or one that an unwinder adds.
// A KSYMBOL record names it, as cut_marks.hpp and added_frames.hpp say. Any thread may call.
class MadeUpNames {
 public:
  // 0 if there are too many.
  std::uint64_t address_of(const std::string& name);
  // Gives these addresses the names that they have in another, which nobody uses any more.
  void copy_from(const MadeUpNames& other, const boost::unordered_flat_set<std::uint64_t>& wanted);

  // The bodies of the records.
  std::vector<std::string> all() const;
  std::vector<std::string> take_new();

 private:
  mutable std::mutex mutex_;
  boost::unordered_flat_map<std::string, std::uint64_t> addresses_;
  boost::unordered_flat_set<std::uint64_t> taken_;
  std::vector<std::string> new_;
  std::atomic<bool> has_new_ = false;
};

}  // namespace perfhost::capture
