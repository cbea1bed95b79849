// Keys on the payloads of tracepoints.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <perfhost/options.hpp>
#include <perfhost/sort_key.hpp>

#include "support/printable.hpp"

namespace {

using namespace perfhost;

constexpr std::string_view raw_suffix = "/raw";

bool wants_raw(const Host& host) { return host.flag("raw-trace", "sort.raw-trace"); }

bool is_common(const EventField& field) { return field.name.starts_with("common_"); }

// A payload may hold any bytes that a program gave to the kernel.
std::string shown(std::string_view bytes) {
  return printable(bytes.substr(0, bytes.find_last_not_of('\n') + 1));
}

std::string raw_text(const EventField& field, const FieldValue& value) {
  switch (field.kind) {
    case PERFHOST_FIELD_TEXT:
      return shown(value.bytes);
    case PERFHOST_FIELD_ARRAY: {
      const auto* bytes = reinterpret_cast<const unsigned char*>(value.bytes.data());
      return fmt::format("ARRAY[{:02x}]", fmt::join(bytes, bytes + value.bytes.size(), ", "));
    }
    case PERFHOST_FIELD_SIGNED:
      return fmt::to_string(static_cast<std::int64_t>(value.integer));
    default:
      return field.kind == PERFHOST_FIELD_POINTER || field.type.ends_with("long")
                 ? fmt::format("{:#x}", value.integer)
                 : fmt::to_string(value.integer);
  }
}

// What follows "name=" in the kernel's text, such as the letter of a state. Empty if none does.
std::string_view word_for(std::string_view name, std::string_view text) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find(' ', start), text.size());
    const auto word = text.substr(start, end - start);
    if (word.starts_with(name) && word.substr(name.size()).starts_with('='))
      return word.substr(name.size() + 1);
  }
  return {};
}

class TraceKey {
 public:
  TraceKey(const Profile& profile, const Host& host)
      : profile_(profile), is_raw_(wants_raw(host)) {}

  std::uint64_t value(const Sample& sample) {
    while (fields_.size() <= sample.event)
      fields_.push_back(profile_.fields(static_cast<std::uint32_t>(fields_.size())));
    const auto& fields = fields_[sample.event];
    if (fields.empty()) return texts_.value("N/A");
    if (!is_raw_) return texts_.value(profile_.payload_text(sample));
    std::string text;
    for (const auto& field : fields) {
      if (is_common(field)) continue;
      text += fmt::format("{}{}={}", text.empty() ? "" : " ", field.name,
                          raw_text(field, profile_.field_value(sample, field.index)));
    }
    return texts_.value(text);
  }

  KeyText describe(std::uint64_t value) const { return {shown(texts_.text(value)), {}}; }

 private:
  Profile profile_;
  bool is_raw_;
  std::vector<std::vector<EventField>> fields_;  // By event.
  StringValues texts_;
};

// "sched:sched_switch", "sched_switch", "%1" for the first, or else any part of their names.
std::vector<Event> events_named(const Profile& profile, std::string_view typed) {
  std::vector<Event> exact;
  std::vector<Event> partial;
  for (std::uint32_t id = 0; id < profile.event_count(); ++id) {
    const auto event = profile.event(id);
    if (event.name == typed || event.name.substr(event.name.find(':') + 1) == typed ||
        typed == fmt::format("%{}", id + 1))
      exact.push_back(event);
    if (event.name.find(typed) != std::string_view::npos) partial.push_back(event);
  }
  return exact.empty() ? partial : exact;
}

// [EVENT.]FIELD[/raw]
struct FieldName {
  explicit FieldName(std::string_view typed) : is_raw(typed.ends_with(raw_suffix)) {
    if (is_raw) typed.remove_suffix(raw_suffix.size());
    const auto dot = typed.rfind('.');
    if (dot != std::string_view::npos) event = typed.substr(0, dot);
    field = typed.substr(dot + 1);
    if (typed == "trace_fields") field = "*";
  }

  bool is_raw;
  std::string_view event;
  std::string_view field;
};

class FieldKey {
 public:
  static std::vector<KeyMember> members(const Profile& profile, std::string_view typed) {
    const FieldName wanted(typed);
    const bool wants_own = wanted.field == "*";
    std::vector<KeyMember> found;
    for (const auto& event : events_named(profile, wanted.event)) {
      for (const auto& field : profile.fields(event.id)) {
        if (wants_own ? is_common(field) : !typed.empty() && field.name != wanted.field) continue;
        const auto add = [&](std::string name) {
          found.push_back(
              {event.id, column_type_of(field), std::move(name), std::string(field.name)});
        };
        // A bare name could be that of another key, such as comm.
        const auto full_name = fmt::format("{}.{}{}", event.name.substr(event.name.find(':') + 1),
                                           field.name, wanted.is_raw ? raw_suffix : "");
        add(wants_own || typed.empty() ? full_name : std::string(typed));
        if (typed.empty()) add(std::string(field.name));
      }
    }
    return found;
  }

  FieldKey(const Profile& profile, const Host& host, const KeyMember& member)
      : profile_(profile), event_(member.event) {
    const FieldName name(member.name);
    const auto fields = profile.fields(event_);
    const auto found = std::ranges::find(fields, name.field, &EventField::name);
    if (found == fields.end()) throw Error("the event has no such field");
    field_ = *found;
    is_raw_ = name.is_raw || wants_raw(host) || field_.kind == PERFHOST_FIELD_TEXT;
    contents_.value("");
  }

  std::uint64_t value(const Sample& sample) {
    if (sample.event != event_) return 0;
    const auto content = profile_.field_value(sample, field_.index);
    const std::uint64_t value = is_text() ? contents_.value(content.bytes) : content.integer;
    if (const auto [entry, is_new] = texts_.try_emplace(value); is_new) {
      if (!is_raw_) entry->second = shown(word_for(field_.name, profile_.payload_text(sample)));
      if (entry->second.empty()) entry->second = raw_text(field_, content);
    }
    return value;
  }

  KeyText describe(std::uint64_t value) const {
    const auto found = texts_.find(value);
    if (found == texts_.end()) return {};
    return is_text() ? KeyText{found->second, {}} : KeyText{{}, found->second};
  }

 private:
  static std::uint32_t column_type_of(const EventField& field) {
    if (field.kind == PERFHOST_FIELD_TEXT || field.kind == PERFHOST_FIELD_ARRAY)
      return PERFHOST_COLUMN_TEXT;
    return field.kind == PERFHOST_FIELD_SIGNED ? PERFHOST_COLUMN_SIGNED : PERFHOST_COLUMN_UNSIGNED;
  }
  bool is_text() const { return column_type_of(field_) == PERFHOST_COLUMN_TEXT; }

  Profile profile_;
  std::uint32_t event_;
  EventField field_{};
  bool is_raw_;
  StringValues contents_;
  std::unordered_map<std::uint64_t, std::string> texts_;  // By value.
};

}  // namespace

PERFHOST_PLUGIN(
    perfhost::option(PERFHOST_SORT_KEY_1, "raw-trace", "",
                     "Show tracepoints' fields as they are, not as the kernel prints them"),
    perfhost::sort_key<TraceKey>("trace", "Trace output",
                                 "A tracepoint's payload, as the kernel prints it"),
    perfhost::sort_key_family<FieldKey>(
        "trace_fields", "A tracepoint's fields. Each is also a key: [EVENT.]FIELD[/raw]"))
