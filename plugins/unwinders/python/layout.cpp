#include "layout.hpp"

namespace perfhost::python {
namespace {

// Frames are objects, and each has a call of the evaluation loop to itself.
Layout before_3_11(int minor) {
  return {.minor = minor,
          .first_interpreter = 32,
          .first_thread = 8,
          .thread_id = 176,
          .first_frame = 24,
          .previous_frame = 24,
          .code = 32,
          .instruction = minor == 10 ? 96U : 104U,
          .name = 112,
          .path = 104,
          .first_line = 40,
          .line_table = 120,
          .ascii_start = 48,
          .wide_start = 72};
}

constexpr Layout of_3_11{.minor = 11,
                         .first_interpreter = 40,
                         .first_thread = 16,
                         .thread_id = 152,
                         .first_frame = 56,
                         .frame_in_cframe = 8,
                         .previous_cframe = 16,
                         .previous_frame = 48,
                         .code = 32,
                         .instruction = 56,
                         .owner = 68,
                         .name = 128,
                         .path = 112,
                         .first_line = 72,
                         .line_table = 136,
                         .bytecode = 184,
                         .ascii_start = 48,
                         .wide_start = 72};

constexpr Layout of_3_12{.minor = 12,
                         .first_interpreter = 40,
                         .first_thread = 72,
                         .thread_id = 136,
                         .first_frame = 56,
                         .frame_in_cframe = 0,
                         .previous_cframe = 8,
                         .previous_frame = 8,
                         .code = 0,
                         .instruction = 56,
                         .owner = 70,
                         .name = 128,
                         .path = 112,
                         .first_line = 68,
                         .line_table = 136,
                         .bytecode = 192,
                         .ascii_start = 40,
                         .wide_start = 56};

// _Py_DebugOffsets has a group of words for each struct, and the groups grow between releases.
std::optional<Layout> from_debug_offsets(int minor, std::span<const std::uint64_t> words) {
  constexpr std::uint64_t cookie = 0x7970'6775'6265'6478;  // "xdebugpy"
  if (words.size() < debug_offset_count || words[0] != cookie) return std::nullopt;
  const bool is_13 = minor == 13;
  const auto runtime = words.subspan(3);
  const auto interpreter = runtime.subspan(3);
  const auto thread = interpreter.subspan(is_13 ? 13 : 16);
  const auto frame = thread.subspan(9);
  const auto code = frame.subspan(is_13 ? 6 : 8);
  const auto object = code.subspan(is_13 ? 10 : 11);
  const auto at = [](std::span<const std::uint64_t> group, std::size_t index) {
    return static_cast<std::uint32_t>(group[index]);
  };
  const std::uint32_t header = at(object, 0);
  return Layout{.minor = minor,
                .is_free_threaded = words[2] != 0,
                .first_interpreter = at(runtime, 2),
                .next_interpreter = at(interpreter, 2),
                .first_thread = at(interpreter, 3),
                .next_thread = at(thread, 2),
                .thread_id = at(thread, 5),
                .first_frame = at(thread, 4),
                .previous_frame = at(frame, 1),
                .code = at(frame, 2),
                .instruction = at(frame, 3),
                .owner = at(frame, 5),
                .type = at(object, 1),
                .size = header,
                .name = at(code, 3),
                .path = at(code, 1),
                .first_line = at(code, 5),
                .line_table = at(code, 4),
                .bytecode = at(code, 9),
                .string_state = header + 16,
                .ascii_start = header + 24,
                .wide_start = header + 40,
                .bytes_start = header + 16};
}

}  // namespace

std::optional<Layout> layout_of(int minor, std::span<const std::uint64_t> debug_offsets) {
  if (minor < oldest_minor || minor > newest_minor) return std::nullopt;
  if (minor < 11) return before_3_11(minor);
  if (minor < 13) return minor == 11 ? of_3_11 : of_3_12;
  return from_debug_offsets(minor, debug_offsets);
}

perfhost_frame_list frame_list_of(const Layout& layout, std::uint64_t runtime_offset) {
  const auto word_of = [](std::uint32_t offset) { return offset / 8 * 8; };
  // How wide its characters are shows only once a string has been read.
  const auto string_at = [&](std::uint32_t pointer) {
    return perfhost_listed_text{pointer, layout.size, layout.wide_start, 4};
  };
  return {.size = sizeof(perfhost_frame_list),
          .next_interpreter = layout.next_interpreter,
          .first_interpreter = runtime_offset + layout.first_interpreter,
          .first_thread = layout.first_thread,
          .next_thread = layout.next_thread,
          .thread_id = layout.thread_id,
          .first_frame = layout.first_frame,
          .is_first_frame_within = layout.previous_cframe != 0 ? 1U : 0U,
          .first_frame_within = layout.frame_in_cframe,
          .next_frame = layout.previous_frame,
          .code = layout.code,
          .frame_words = {word_of(layout.instruction), word_of(layout.owner)},
          // The first word of an object counts its references, so no place is left at 0.
          .code_words = {layout.type, word_of(layout.first_line), layout.size, layout.name,
                         layout.path, layout.line_table, layout.type, layout.type},
          .name_start = layout.ascii_start,
          .texts = {string_at(layout.name),
                    string_at(layout.path),
                    {layout.line_table, layout.size, layout.bytes_start, 1}}};
}

}  // namespace perfhost::python
