#pragma once

#include <array>

#include "engine/capture/sample/stack_walk.hpp"

namespace perfhost::capture {

// Whether an event takes both the kernel's chain and a stack copy, to be unwound while recording.
bool is_unwound_live(const perf_event_attr& attributes);

// As a recording describes such an event: with an ordinary call chain and no more.
perf_event_attr without_stack_copy(perf_event_attr attributes);

// How far the chains of each event can go. One that is cut ends in a mark: see cut_marks.hpp.
class ChainLimits {
 public:
  ChainLimits(const kernel::Machine& machine, std::span<const events::Event> events);

  struct OfEvent {
    std::uint64_t register_mask = 0;
    std::size_t most_frames = 0;
    std::array<std::uint64_t, 4> marks{};  // By Cut.
  };
  const OfEvent& operator[](std::uint32_t event) const { return limits_[event]; }

  // The bodies of the KSYMBOL records that name the marks.
  std::vector<std::string> marks() const;

 private:
  std::uint64_t mark(const model::Cut& cut);

  std::vector<OfEvent> limits_;
  std::map<std::string, std::uint64_t> marks_;
};

// Throws if stacks cannot be unwound here.
const unwind::Architecture& own_architecture();

// Replaces a sample's registers and stack copy with a whole call chain, for one thread.
class ChainMaker {
 public:
  ChainMaker(const ChainLimits& limits, ProcessMaps& maps)
      : limits_(limits), maps_(maps), code_(maps) {}

  // False if that needs more patience.
  bool rewrite(kernel::Record sample, std::uint32_t event, const kernel::SampleLayout& layout,
               Patience patience, std::string& out);
  // Tells the maps which execs it has seen end. Call this before they change.
  void settle();

 private:
  void enter(const kernel::SampleHead& head, bool runs_user_code, Patience patience);
  void make_chain(const kernel::SampleTail& tail, const ChainLimits::OfEvent& limits);

  const ChainLimits& limits_;
  ProcessMaps& maps_;
  CodeView code_;
  std::int32_t pid_ = -1;
  ProcessMaps::State state_;                                   // Of that process.
  std::vector<std::pair<std::int32_t, std::uint64_t>> execs_;  // Pids, and their programs' starts.
  std::vector<std::uint64_t> chain_;
  std::vector<std::uint64_t> pointer_chain_;
  UserStack stack_;
};

}  // namespace perfhost::capture
