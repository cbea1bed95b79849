#include "event_text.hpp"

#include <fmt/format.h>

#include "support/text_scanner.hpp"

namespace perfhost::trace {
namespace {

using tracepoints::Field;

std::string_view enum_name(const Field& field, std::string_view payload, KernelEnums* enums) {
  if (enums == nullptr || field.kind() > PERFHOST_FIELD_SIGNED) return {};
  TextScanner words(field.type());
  while (!words.done() && words.word() != "enum") {
    // It may be "const enum NAME".
  }
  const auto type = words.word();
  return type.empty() ? "" : enums->name_of(type, field.value_in(payload).integer);
}

std::string integer_text(std::uint64_t value, std::uint32_t kind) {
  if (kind == PERFHOST_FIELD_SIGNED) return std::to_string(static_cast<std::int64_t>(value));
  return kind == PERFHOST_FIELD_POINTER ? fmt::format("{:#x}", value) : std::to_string(value);
}

std::string field_text(const Field& field, std::string_view payload, KernelEnums* enums) {
  if (const auto name = enum_name(field, payload, enums); !name.empty()) return std::string(name);
  const auto value = field.value_in(payload);
  if (field.kind() == PERFHOST_FIELD_TEXT) return fmt::format("\"{}\"", value.bytes);
  if (field.kind() != PERFHOST_FIELD_ARRAY) return integer_text(value.integer, field.kind());
  std::string text = "[";
  for (std::size_t index = 0; index < field.element_count(value); ++index)
    text +=
        (index == 0 ? "" : ", ") + integer_text(field.element(value, index), field.element_kind());
  return text + "]";
}

// Only where the text has the field under its own name, and with its own value.
void name_enum(const Field& field, std::uint64_t value, std::string_view name, std::string& text) {
  for (const auto* between : {"=", ": ", " "}) {
    for (const auto& number :
         {fmt::format("{}", value), fmt::format("{:#x}", value), fmt::format("0x{:08x}", value)}) {
      const auto whole = fmt::format(" {}{}{}", field.name(), between, number);
      const auto start = (" " + text).find(whole);
      if (start == std::string::npos) continue;
      const auto end = start + whole.size() - 1;
      if (text[end] != '\0' && text[end] != ' ' && text[end] != ',') continue;
      text.replace(end - number.size(), number.size(), name);
      return;
    }
  }
}

}  // namespace

std::string event_text(tracepoints::Tracepoints& tracepoints,
                       const tracepoints::Tracepoint& tracepoint, std::string_view payload,
                       EventForm form, KernelEnums* enums) {
  if (form == EventForm::kernels || !tracepoint.is_whole(payload))
    return std::string(tracepoints.text(tracepoint, payload));
  std::string text(form == EventForm::named ? tracepoints.text(tracepoint, payload) : "");
  for (const auto& field : tracepoint.own_fields()) {
    if (form == EventForm::fields) {
      text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", field.name(),
                          field_text(field, payload, enums));
    } else if (const auto name = enum_name(field, payload, enums); !name.empty()) {
      name_enum(field, field.value_in(payload).integer, name, text);
    }
  }
  return text;
}

}  // namespace perfhost::trace
