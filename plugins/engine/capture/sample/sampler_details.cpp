// What -v says of a sampler.
#include <fmt/format.h>

#include "engine/capture/sample/sampler.hpp"
#include "engine/events/attribute_text.hpp"
#include "support/verbose.hpp"

namespace perfhost::capture {
namespace {

std::string rate_of(const perf_event_attr& attributes) {
  return attributes.freq ? fmt::format("{} times a second", attributes.sample_freq)
                         : fmt::format("once in {}", attributes.sample_period);
}

std::string stacks_of(const events::EventRequest& event) {
  const auto& attributes = event.attributes;
  if ((attributes.sample_type & PERF_SAMPLE_CALLCHAIN) == 0) return "no call stacks";
  if (attributes.sample_stack_user == 0) return "call stacks from the kernel";
  if (attributes.sample_stack_user == token_stack_copy) return "call stacks that BPF copies whole";
  return fmt::format("call stacks from copies of {} bytes", attributes.sample_stack_user);
}

}  // namespace

void Sampler::tell_of_setup(const Host& host) const {
  const int level = verbosity(host);
  if (level == 0) return;
  for (std::size_t index = 0; index < sampled_count(); ++index) {
    const auto& event = requests_[index];
    tell(fmt::format("sampling {} {} on {} counters, with {}", event.name,
                     rate_of(event.attributes), opened_[index].counters.size(), stacks_of(event)));
    if (level > 1) std::fputs(events::attribute_listing(event.attributes).c_str(), stderr);
  }
  std::size_t bytes = 0;
  for (const auto& [key, buffer] : buffers_) bytes += buffer.ring ? buffer.ring->size() : 0;
  tell(fmt::format("{} ring buffers hold {} KiB in all", buffers_.size(), bytes / 1024));
}

}  // namespace perfhost::capture
