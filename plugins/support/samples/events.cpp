#include "support/samples/events.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <set>

#include "support/samples/text.hpp"

namespace perfhost::samples {

bool counts_nanoseconds(const Event& event) {
  return event.type == PERF_TYPE_SOFTWARE &&
         (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool is_tracepoint(const Event& event) { return event.type == PERF_TYPE_TRACEPOINT; }

std::span<const EventField> Payloads::fields(std::uint32_t event) {
  auto& known = fields_[event];
  if (known) return *known;
  auto all = profile_.fields(event);
  std::erase_if(all, [](const EventField& field) { return field.name.starts_with("common_"); });
  return known.emplace(std::move(all));
}

std::string Payloads::json(const Sample& sample) {
  std::string text = "{";
  const auto out = std::back_inserter(text);
  for (const auto& field : fields(sample.event)) {
    fmt::format_to(out, "{}{}:", text.size() > 1 ? "," : "", json_string(field.name));
    const auto value = profile_.field_value(sample, field.index);
    switch (field.kind) {
      case PERFHOST_FIELD_TEXT:
        text += json_string(value.bytes);
        break;
      case PERFHOST_FIELD_ARRAY: {
        const auto all = value.elements;
        text += field.element_kind == PERFHOST_FIELD_SIGNED
                    ? fmt::format("[{}]",
                                  fmt::join(std::vector<std::int64_t>(all.begin(), all.end()), ","))
                    : fmt::format("[{}]", fmt::join(all, ","));
        break;
      }
      case PERFHOST_FIELD_POINTER:  // Most readers would round a kernel's address.
        fmt::format_to(out, R"("{:#x}")", value.integer);
        break;
      case PERFHOST_FIELD_SIGNED:
        fmt::format_to(out, "{}", static_cast<std::int64_t>(value.integer));
        break;
      default:
        fmt::format_to(out, "{}", value.integer);
    }
  }
  return text + '}';
}

void keep_first_event(std::vector<StackSum>& sums, const Profile& profile, const Host& host) {
  if (sums.empty()) return;
  std::set<std::uint32_t> events;
  for (const auto& sum : sums) events.insert(sum.event);
  const std::uint32_t first = std::ranges::min(events, {}, [&](std::uint32_t event) {
    return std::pair(profile.event(event).type == PERFHOST_DECODER_EVENT_TYPE, event);
  });
  if (std::erase_if(sums, [&](const StackSum& sum) { return sum.event != first; }) == 0) return;
  host.warn(fmt::format("this format shows one event, so only {} is exported (see --event)",
                        profile.event(first).name));
}

void require_few_events(std::size_t count) {
  constexpr std::size_t most = 4096;
  if (count > most)
    throw Error("this format takes " + std::to_string(most) + " events, and " +
                std::to_string(count) + " have samples: choose some with --event");
}

}  // namespace perfhost::samples
