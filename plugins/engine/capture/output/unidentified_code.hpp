#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <map>
#include <set>

#include "abi/sample_layout.hpp"
#include "engine/symbols/elf/locator.hpp"

namespace perfhost::capture {

// Every address in some samples.
struct SampledAddresses {
  void note(kernel::Record sample, const kernel::SampleLayout& layout);
  void add(const SampledAddresses& more) {
    all.insert(more.all.begin(), more.all.end());
    has_stack_copies = has_stack_copies || more.has_stack_copies;
  }

  boost::unordered_flat_set<std::uint64_t> all;
  bool has_stack_copies = false;
};

// Where samples have been in files without a build id. No cache can hold those, so their names go
// into the recording. It does not follow processes, so it may give more places than were sampled.
class UnidentifiedCode {
 public:
  void observe_mapping(kernel::Record record);
  bool empty() const { return files_.empty(); }

  struct File {
    symbols::RecordedFile recorded;
    std::set<std::uint64_t> offsets;  // Empty if only a stack copy may lead into it.
  };
  std::vector<File> sampled(const SampledAddresses& seen) const;

 private:
  struct Range {
    std::uint64_t start;
    std::uint64_t length;
    std::uint64_t offset;

    auto operator<=>(const Range&) const = default;
  };

  struct Image {
    std::uint64_t offset = 0;  // In its file.
    std::set<Range> ranges;
  };

  std::map<std::pair<std::string, std::uint32_t>, Image> files_;  // By path and checksum.
};

}  // namespace perfhost::capture
