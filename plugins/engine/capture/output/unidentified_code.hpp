#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <set>

#include "abi/sample_layout.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::capture {

// Where samples have been in files without a build id. No cache can hold those, so their names go
// into the recording. It does not follow processes, so it may give more places than were sampled.
class UnidentifiedCode {
 public:
  void observe_mapping(kernel::Record record);
  void observe_sample(kernel::Record sample, const kernel::SampleLayout& layout) {
    if (!files_.empty()) [[unlikely]] {
      note_addresses(sample, layout);
    }
  }

  struct File {
    symbols::RecordedFile recorded;
    std::set<std::uint64_t> offsets;  // Empty if only a stack copy may lead into it.
  };
  std::vector<File> sampled() const;

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t length;
    std::uint64_t offset;

    auto operator<=>(const Range&) const = default;
  };

  void note_addresses(kernel::Record sample, const kernel::SampleLayout& layout);

  std::map<std::pair<std::string, std::uint32_t>, std::set<Range>> files_;  // By path and checksum.
  boost::unordered_flat_set<std::uint64_t> addresses_;
  bool has_stack_copies_ = false;
};

}  // namespace perfhost::capture
