#include "engine/query/field_weight.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "engine/tracepoints/tracepoint.hpp"

namespace perfhost::query {
namespace {

bool is_integer_field(const tracepoints::Field& field) {
  return field.kind() == PERFHOST_FIELD_UNSIGNED || field.kind() == PERFHOST_FIELD_SIGNED;
}

// By event. Null for one that lacks it.
std::vector<const tracepoints::Field*> integer_fields_named(Recording& recording,
                                                            std::string_view name) {
  std::vector<const tracepoints::Field*> fields(recording.events().size());
  for (std::uint32_t event = 0; event < fields.size(); ++event) {
    const auto* tracepoint = recording.tracepoint(event);
    const auto* field = tracepoint != nullptr ? tracepoint->find(name) : nullptr;
    if (field != nullptr && is_integer_field(*field)) fields[event] = field;
  }
  return fields;
}

}  // namespace

void check_weight_field(Recording& recording, std::string_view name) {
  for (const auto* field : integer_fields_named(recording, name)) {
    if (field != nullptr) return;
  }
  std::set<std::string_view> others;
  for (std::uint32_t event = 0; event < recording.events().size(); ++event) {
    const auto* tracepoint = recording.tracepoint(event);
    if (tracepoint == nullptr) continue;
    for (const auto& field : tracepoint->own_fields()) {
      if (is_integer_field(field) && !field.name().starts_with("__")) others.insert(field.name());
    }
  }
  throw UsageError(fmt::format(
      "option --weigh-by: no tracepoint or probe in {} has an integer field '{}'{}{}",
      recording.name(), name, others.empty() ? "" : ". There are: ", fmt::join(others, ", ")));
}

void weigh_by_field(Recording& recording, std::string_view name, model::Batch& batch) {
  const auto fields = integer_fields_named(recording, name);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const auto* field = fields[batch.event[row]];
    if (field == nullptr) continue;
    const std::uint64_t value = field->value_in(view(batch.details.payload[row])).integer;
    // With -c or -F a sample stands for several events. Without, its period may be a field already.
    const auto& attributes = recording.events()[batch.event[row]].attributes;
    const std::uint64_t events = attributes.freq ? batch.period[row] : attributes.sample_period;
    const bool is_error_code = static_cast<std::int64_t>(value) < 0;
    batch.period[row] = is_error_code ? 0 : value * events;
  }
}

}  // namespace perfhost::query
