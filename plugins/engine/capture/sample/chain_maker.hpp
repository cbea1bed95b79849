#pragma once

#include <array>

#include "engine/capture/interpreters/listed_stacks.hpp"
#include "engine/capture/interpreters/pause_reader.hpp"
#include "engine/capture/interpreters/paused_samples.hpp"
#include "engine/capture/sample/made_up_names.hpp"
#include "engine/capture/sample/process_maps.hpp"
#include "engine/capture/sample/stack_pieces.hpp"
#include "engine/capture/sample/unwinding_link.hpp"
#include "engine/unwind/walk.hpp"

namespace perfhost::capture {

// Whether an event takes both the kernel's chain and a stack copy, to be unwound while recording.
bool is_unwound_live(const perf_event_attr& attributes);

// As a recording describes such an event: with an ordinary call chain and no more.
perf_event_attr without_stack_copy(perf_event_attr attributes);

// Throws if stacks cannot be unwound here.
const unwind::Architecture& own_architecture();

// What the chain makers of all threads share.
struct ChainContext {
  ChainContext(const std::optional<Host>& host, const kernel::Machine& machine,
               const symbols::HeldFiles* held, std::shared_ptr<UnwindingLink> shared);

  std::uint32_t usual_frames;  // The kernel's limit for a chain.
  ProcessMaps maps;
  MadeUpNames names;
  std::shared_ptr<UnwindingLink> link;
};

// Replaces a sample's registers and stack copy with a whole call chain, for one thread. One that is
// cut ends in a mark: see cut_marks.hpp.
class ChainMaker {
 public:
  explicit ChainMaker(ChainContext& context)
      : context_(context), code_(context.maps.knowledge()), listed_(context.link->codes) {}

  struct Sample {
    kernel::Record record;
    const perf_event_attr& attributes;
    const kernel::SampleLayout& layout;
    const StackPieces& pieces;
  };

  // False if that needs more patience.
  bool rewrite(const Sample& sample, unwind::Patience patience, std::string& out);
  // As that event would have sampled it then. It lasts until the next call, and has a frame.
  std::span<const std::uint64_t> chain_of(const StillThread& still,
                                          const perf_event_attr& attributes, std::uint64_t time);
  // Tells the maps which execs it has seen end, and the sizer what the stacks needed. Call this
  // before the maps change.
  void settle();

 private:
  void enter(const kernel::SampleHead& head, bool runs_user_code, unwind::Patience patience);
  // What a stack is unwound from.
  struct Copy {
    const perf_event_attr& attributes;
    const kernel::SampleHead& head;
    const kernel::SampleTail& tail;
    const StackPieces& pieces;
    bool is_in_kernel;
    const Pause* pause;  // May be null.
  };

  bool make_chain(const Copy& copy);
  void add_user_frames();
  std::uint64_t address_of(const unwind::AddedFrame& frame);
  std::uint64_t address_of(const model::Cut& cut);

  ChainContext& context_;
  unwind::CodeView code_;
  ListedStacks listed_;
  PausedSamples paused_{context_.link->pauses};
  std::int32_t pid_ = -1;
  ProcessMaps::State state_;                                   // Of that process.
  std::vector<std::pair<std::int32_t, std::uint64_t>> execs_;  // Pids, and their programs' starts.
  std::vector<std::uint64_t> chain_;
  std::vector<std::uint64_t> pointer_chain_;
  unwind::UserStack stack_;
  bool has_added_frames_ = false;  // To that stack.
  CopySizer::Demand demand_;
  bool reads_processes_ = false;
  // Asking for an address takes a lock that all threads share.
  boost::unordered_flat_map<std::string, std::uint64_t> frames_;
  std::map<std::tuple<model::Cut::Cause, std::uint32_t, std::uint32_t>, std::uint64_t> marks_;
};

}  // namespace perfhost::capture
