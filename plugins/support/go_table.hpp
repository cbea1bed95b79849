#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "support/go_image.hpp"

namespace perfhost {

// Each is named for the first release that wrote it.
enum class GoFormat : std::uint8_t { go1_16, go1_18, go1_20 };

struct GoFunction {
  std::string_view name;  // A NUL follows it.
  std::uint64_t entry = 0;
  std::uint64_t size = 0;
  // Go 1.16 sets neither. Go 1.17 does, in the same format.
  bool is_top_frame = false;  // TOPFRAME: a stack ends here.
  bool writes_sp = false;     // SPWRITE: it may switch stacks, which its deltas do not tell.
  std::string_view record;    // Its part of the table.
};

// Where one of the functions that are active at an address has got to.
struct GoFrame {
  std::string_view function;
  std::string_view path;
  std::uint32_t line = 0;
  std::uint32_t declared_on = 0;  // The function's first line, since Go 1.20.
};

// The table of functions that Go's runtime reads, `.gopclntab`, which stripping leaves in place.
// Addresses are those of link time. Any thread may ask, and damage makes an answer empty.
class GoTable {
 public:
  // Takes a whole ELF file, which must outlive the table. Of a file that is not Go's, only the
  // headers are read if it has sections.
  static std::optional<GoTable> find(std::string_view elf_image);

  GoFormat format() const { return format_; }
  std::size_t pointer_size() const { return image_.pointer_size(); }
  std::optional<std::uint64_t> address_of(std::uint64_t file_offset) const {
    return image_.address_of(file_offset);
  }

  std::size_t function_count() const { return count_; }
  std::optional<GoFunction> function(std::size_t index) const;  // In the order of their entries.
  std::optional<GoFunction> function_at(std::uint64_t address) const;

  // How far the stack pointer is below where it was at the entry, before the instruction at the
  // address runs. Nothing for C code, which Go's own linker may list.
  std::optional<std::int32_t> sp_delta(const GoFunction& function, std::uint64_t address) const;
  // Innermost first. The last is the function's own.
  std::vector<GoFrame> frames_at(const GoFunction& function, std::uint64_t address) const;

 private:
  enum class Field : std::uint8_t;

  // An external linker may put code of its own between the parts of a large program.
  struct TextPart {
    std::uint64_t offset;
    std::uint64_t address;
  };

  struct InlinedCall {
    std::uint32_t name;
    std::uint32_t call_offset;  // From the entry, to an instruction that has the call's line.
    std::uint32_t declared_on;
  };

  explicit GoTable(GoImage image) : image_(std::move(image)) {}

  bool find_module(std::string_view data);
  bool read_module(std::string_view module);
  bool read_header(std::string_view header);
  std::optional<std::size_t> read_text_parts(std::string_view module);
  void find_function_data(std::string_view module, std::size_t text_parts_word);
  bool has_sound_inline_trees() const;

  std::size_t entry_size() const;
  std::uint64_t entry_of(std::size_t index) const;
  std::uint32_t field(std::string_view record, Field which) const;
  std::size_t fixed_size() const;
  std::optional<std::int32_t> value_at(std::uint32_t table, std::uint64_t offset) const;
  std::uint64_t extent_of(std::uint32_t table) const;

  GoFrame frame_at(const GoFunction& function, std::uint64_t offset) const;
  std::string_view inline_tree(const GoFunction& function) const;
  std::int32_t inline_index(const GoFunction& function, std::uint64_t offset) const;
  std::optional<InlinedCall> inlined_call(std::string_view tree, std::int32_t index) const;

  GoImage image_;
  GoFormat format_ = GoFormat::go1_20;
  std::uint8_t quantum_ = 1;  // The unit of steps between instructions.
  std::size_t count_ = 0;
  std::string_view names_;
  std::string_view unit_files_;  // For each compilation unit, where its paths are.
  std::string_view paths_;
  std::string_view values_;   // Tables that give each instruction of a function a number.
  std::string_view records_;  // After an index of them.
  std::vector<TextPart> text_;
  std::string_view function_data_;  // It holds the trees of inlined calls, since Go 1.18.
};

}  // namespace perfhost
