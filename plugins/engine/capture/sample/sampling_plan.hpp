#pragma once

#include <optional>
#include <perfhost/host.hpp>
#include <vector>

#include "engine/capture/open/supervisor.hpp"
#include "engine/capture/open/target.hpp"
#include "engine/capture/sample/drain_plan.hpp"
#include "engine/capture/sample/synthesis.hpp"

namespace perfhost::capture {

struct CallGraph {
  enum class Mode : std::uint8_t { none, frame_pointers, branches, dwarf, automatic };

  Mode mode = Mode::none;
  std::uint32_t stack_bytes = 8192;
  bool has_size = false;          // Or else `auto` finds the size by itself.
  std::uint16_t most_frames = 0;  // 0 leaves it to the kernel.

  // "fp[,FRAMES]", "dwarf[,BYTES]", "auto[,BYTES]", "lbr" or "no".
  static CallGraph parse(std::string_view text);
  bool copies_stack() const { return mode >= Mode::dwarf; }
};

constexpr std::uint32_t largest_stack_copy = 65528;  // A record's size has 16 bits.
// What is asked of the kernel where BPF makes the copy. Asked for nothing, Linux 6.1 writes a word
// more than it has room for, which moves the fields that follow.
constexpr std::uint32_t token_stack_copy = 8;
// Those of sample_type that other records end in too.
constexpr std::uint64_t trailer_fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                         PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
                                         PERF_SAMPLE_IDENTIFIER;
constexpr std::uint64_t highest_frequency = UINT64_MAX;

// What a recording holds beyond the usual.
struct Content {
  std::uint64_t fields = 0;  // Both are of sample_type.
  std::uint64_t dropped_fields = 0;
  std::uint64_t branches = 0;  // As branch_sample_type.
  std::uint64_t user_registers = 0;
  std::uint64_t interrupt_registers = 0;
  // Without one it is CLOCK_MONOTONIC, which JITs date their code by, or else the kernel's own.
  std::optional<int> clock;
  bool keeps_kernel_clock = false;
  bool maps_build_ids = true;  // Whether each mapping has its own.
  bool thread_counts = false;
  bool switches = false;
  bool namespaces = false;
  bool running_times = false;  // With the counts of a group that has :S.
  bool user_frames = true;     // These two are the parts of a call chain.
  bool kernel_frames = true;
};

struct SamplingRequest {
  std::vector<events::EventRequest> events;
  std::optional<std::uint64_t> frequency;
  std::optional<std::uint64_t> period;
  CallGraph call_graph;
  std::optional<Host> host;  // It has the plugin that copies stacks with BPF.
  std::optional<std::size_t> buffer_pages;
  Content content;
  Synthesis synthesis;
  Draining draining;
  bool takes_samples = true;
  bool insists_on_frequency = false;  // Or else it is lowered to what the kernel allows.
  bool excludes_recorder = false;     // From the samples of tracepoints.
  bool inherit = true;
  bool overwrite = false;
  bool starts_paused = false;
  bool may_pause = false;
  bool wakes_for_mappings = false;  // So that files can be opened before a short process is gone.
  bool is_read_in_order = false;    // So a round is to have no parts.
  bool off_cpu = false;             // The events of wait_plan.hpp then follow `events`.
};

struct SamplingPlan {
  // The last is a dummy that reports processes and mappings, on every CPU.
  std::vector<events::EventRequest> events;
  // Whether the first could as well have done that, and so stands for it in a recording.
  bool hides_tracker = false;
};

// Fills in all that the kernel needs to know to sample the events on the target.
SamplingPlan plan_sampling(const kernel::Machine& machine, const SamplingRequest& request,
                           const Target& target, const Warn& warn);

// Gives an event the tracker's reports, as the recording describes it.
void take_over_tracking(perf_event_attr& attributes, const perf_event_attr& tracker);

// A number of pages, or a size such as "8M". Rounded up to a power of two.
std::size_t parse_buffer_pages(std::string_view text);

}  // namespace perfhost::capture
