#include "samples/events.hpp"

#include <fmt/format.h>
#include <linux/perf_event.h>

#include "samples/text.hpp"

namespace perfhost::samples {
namespace {

// Only its type tells that of an array. These are the types of probes.
bool has_signed_elements(const EventField& field) {
  const auto type = field.type.substr(0, field.type.find('['));
  return type == "s8" || type == "s16" || type == "s32" || type == "s64";
}

}  // namespace

bool counts_nanoseconds(const Event& event) {
  return event.type == PERF_TYPE_SOFTWARE &&
         (event.config == PERF_COUNT_SW_CPU_CLOCK || event.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool is_tracepoint(const Event& event) { return event.type == PERF_TYPE_TRACEPOINT; }

Payloads::Payloads(const Profile& profile)
    : profile_(profile), is_big_endian_(profile.fact("byte-order") == "big") {}

std::span<const EventField> Payloads::fields(std::uint32_t event) {
  auto& known = fields_[event];
  if (known) return *known;
  auto all = profile_.fields(event);
  std::erase_if(all, [](const EventField& field) { return field.name.starts_with("common_"); });
  return known.emplace(std::move(all));
}

std::vector<std::uint64_t> Payloads::elements(const EventField& field,
                                              const FieldValue& value) const {
  const std::size_t size = field.element_size;
  std::vector<std::uint64_t> all(size != 0 ? value.bytes.size() / size : 0);
  for (std::size_t index = 0; index < all.size() * size; ++index) {
    const std::size_t place = is_big_endian_ ? size - 1 - index % size : index % size;
    all[index / size] |= std::uint64_t{static_cast<unsigned char>(value.bytes[index])} << 8 * place;
  }
  if (!all.empty() && has_signed_elements(field)) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
    for (auto& element : all) element = (element ^ sign) - sign;
  }
  return all;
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
        const auto all = elements(field, value);
        text += has_signed_elements(field)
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

}  // namespace perfhost::samples
