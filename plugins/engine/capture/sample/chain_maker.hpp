#pragma once

#include <array>

#include "engine/capture/sample/stack_walk.hpp"

namespace perfhost::capture {

// Whether an event takes both the kernel's chain and a stack copy, to be unwound while recording.
bool is_unwound_live(const perf_event_attr& attributes);

// As a recording describes such an event: with an ordinary call chain and no more.
perf_event_attr without_stack_copy(perf_event_attr attributes);

// Replaces a sample's registers and stack copy with a whole call chain.
// One that is cut ends in a mark: see cut_marks.hpp.
class ChainMaker {
 public:
  ChainMaker(const kernel::Machine& machine, std::span<const events::Event> events,
             const symbols::HeldFiles* held);

  // The bodies of the KSYMBOL records that name those functions.
  std::vector<std::string> marks() const;

  void play(kernel::Record record) { maps_.play(record); }
  void rewrite(kernel::Record sample, std::uint32_t event, const kernel::SampleLayout& layout,
               std::string& out);

 private:
  struct Limits {
    std::uint64_t register_mask = 0;
    std::size_t most_frames = 0;
    std::array<std::uint64_t, 4> marks{};  // By Cut.
  };

  std::uint64_t mark(const model::Cut& cut);
  void make_chain(const kernel::SampleTail& tail, const Limits& limits);

  const unwind::Architecture& architecture_;
  ProcessMaps maps_;
  std::vector<Limits> limits_;  // By event.
  std::map<std::string, std::uint64_t> marks_;
  std::vector<std::uint64_t> chain_;
  std::vector<std::uint64_t> pointer_chain_;
  UserStack stack_;
};

}  // namespace perfhost::capture
