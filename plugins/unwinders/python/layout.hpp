#pragma once

#include <perfhost/frame_list.h>

#include <cstdint>
#include <optional>
#include <span>

namespace perfhost::python {

// Where one release of CPython keeps what is read of it, on 64-bit CPUs. All are offsets in bytes.
struct Layout {
  int minor = 0;  // As in 3.12.
  bool is_free_threaded = false;

  std::uint32_t first_interpreter = 0;  // In _PyRuntime.
  std::uint32_t next_interpreter = 0;
  std::uint32_t first_thread = 0;

  std::uint32_t next_thread = 8;
  std::uint32_t thread_id = 0;
  std::uint32_t first_frame = 0;  // In 3.11 and 3.12 it points at a _PyCFrame.
  std::uint32_t frame_in_cframe = 0;
  std::uint32_t previous_cframe = 0;

  std::uint32_t previous_frame = 0;
  std::uint32_t code = 0;
  std::uint32_t instruction = 0;  // Until 3.10 an index, and then a pointer.
  std::uint32_t owner = 0;        // Or else, in 3.11, `is_entry`.

  std::uint32_t type = 8;  // Of any object.
  std::uint32_t size = 16;
  std::uint32_t name = 0;  // From 3.11 on, the qualified one.
  std::uint32_t path = 0;
  std::uint32_t first_line = 0;
  std::uint32_t line_table = 0;
  std::uint32_t bytecode = 0;

  std::uint32_t string_state = 32;
  std::uint32_t ascii_start = 0;  // Of the characters.
  std::uint32_t wide_start = 0;
  std::uint32_t bytes_start = 32;
};

constexpr int oldest_minor = 8;
constexpr int newest_minor = 14;
constexpr std::size_t debug_offset_count = 64;

// From 3.13 on, it needs the words at the start of _PyRuntime. Nothing if it is not known.
std::optional<Layout> layout_of(int minor, std::span<const std::uint64_t> debug_offsets);

// The places of what is copied, among a listed frame's words, and a code's words and texts.
enum FrameWord : std::uint8_t { instruction_word, owner_word };
enum CodeWord : std::uint8_t { type_word, first_line_word };
enum CodeText : std::uint8_t { name_text, path_text, lines_text };

perfhost_frame_list frame_list_of(const Layout& layout, std::uint64_t runtime_offset);

// The field at that offset of a struct, out of the word that holds it.
template <typename Field>
Field field_in(std::uint64_t word, std::uint32_t offset) {
  return static_cast<Field>(word >> offset % 8 * 8);
}

}  // namespace perfhost::python
