#pragma once

#include <memory>
#include <string>
#include <vector>

#include "engine/query/recording.hpp"
#include "frontend/options/record_options.hpp"
#include "heap_allocators.hpp"
#include "heap_ledger.hpp"

namespace perfhost::profiling {

// A way to make the allocator's calls into samples.
class HeapSource {
 public:
  struct Sample {
    query::Recording& recording;
    std::uint32_t event;
    kernel::SampleHead head;
    kernel::SampleTail tail;
  };

  virtual ~HeapSource() = default;

  virtual void add_to(frontend::RecordRequest& request) = 0;
  virtual void end_recording() = 0;

  // These two come in time order. A block's stack is that of the sample which adds it.
  virtual void play(const Sample& sample, Ledger& ledger) = 0;
  virtual void play_loss() {}

  // Of what it could not see.
  virtual std::vector<std::string> warnings(const Ledger& ledger) const = 0;
};

// Samples in a library, which the commands that are started until the end of the recording preload.
std::unique_ptr<HeapSource> make_preloading(bool with_operators);
// Sees every call.
std::unique_ptr<HeapSource> make_probing(const kernel::Machine& machine,
                                         const std::vector<Allocator>& allocators);

}  // namespace perfhost::profiling
