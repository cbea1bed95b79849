#pragma once

#include <optional>
#include <vector>

#include "capture/supervisor.hpp"
#include "capture/target.hpp"

namespace perfhost::capture {

struct CallGraph {
  enum class Mode : std::uint8_t { none, frame_pointers, dwarf, automatic };

  Mode mode = Mode::none;
  std::uint32_t stack_bytes = 8192;
  std::uint16_t most_frames = 0;  // 0 leaves it to the kernel.

  // "fp[,FRAMES]", "dwarf[,BYTES]", "auto[,BYTES]" or "no".
  static CallGraph parse(std::string_view text);
  bool copies_stack() const { return mode >= Mode::dwarf; }
};

constexpr std::uint64_t highest_frequency = UINT64_MAX;

// What a recording holds beyond the usual.
struct Content {
  std::uint64_t fields = 0;  // Both are of sample_type.
  std::uint64_t dropped_fields = 0;
  std::uint64_t branches = 0;  // As branch_sample_type.
  std::uint64_t user_registers = 0;
  std::uint64_t interrupt_registers = 0;
  std::optional<int> clock;
  bool thread_counts = false;
  bool switches = false;
  bool namespaces = false;
};

struct SamplingRequest {
  std::vector<events::EventRequest> events;
  std::optional<std::uint64_t> frequency;
  std::optional<std::uint64_t> period;
  CallGraph call_graph;
  std::optional<std::size_t> buffer_pages;
  Content content;
  bool inherit = true;
  bool overwrite = false;
  bool starts_paused = false;
  bool may_pause = false;
  bool off_cpu = false;  // An event that samples each context switch then follows `events`.
};

// Fills in all that the kernel needs to know to sample the events on the target. One event also
// reports processes and mappings, on every CPU: the first, or else a dummy that is added last.
std::vector<events::EventRequest> plan_sampling(const kernel::Machine& machine,
                                                const SamplingRequest& request,
                                                const Target& target, const Warn& warn);

// A number of pages, or a size such as "8M". Rounded up to a power of two.
std::size_t parse_buffer_pages(std::string_view text);

}  // namespace perfhost::capture
