#include "support/go_table.hpp"

#include <algorithm>

namespace perfhost {

// The 32-bit fields that follow the entry in a function's record. Four single bytes come next: a
// kind, flags, a spare one and the number of data. The record ends with its other tables and data.
enum class GoTable::Field : std::uint8_t {
  name = 0,
  sp_table = 3,
  file_table = 4,
  line_table = 5,
  table_count = 6,
  unit = 7,
  declared_on = 8  // Since Go 1.20.
};

namespace {

constexpr std::uint64_t top_frame_flag = 1;
constexpr std::uint64_t sp_write_flag = 2;
constexpr std::uint64_t inline_index_table = 2;
constexpr std::uint64_t inline_tree_datum = 3;

// Reads a table of values: pairs of a change to the value, and how far the new value holds.
class ValueRuns {
 public:
  // No table is at 0.
  ValueRuns(std::string_view tables, std::uint32_t table, std::uint8_t quantum)
      : rest_(table != 0 ? clipped(tables, table) : std::string_view()), quantum_(quantum) {}

  bool next() {
    const auto change = varint();
    if (!change || (*change == 0 && !is_first_)) return false;
    const auto length = varint();
    if (!length) return false;
    is_first_ = false;
    value_ += (*change >> 1) ^ (0 - (*change & 1));
    end_ += std::uint64_t{*length} * quantum_;
    return true;
  }

  std::int32_t value() const { return static_cast<std::int32_t>(value_); }
  std::uint64_t end() const { return end_; }  // From the function's entry.

 private:
  std::optional<std::uint32_t> varint() {
    std::uint32_t number = 0;
    for (int shift = 0; shift < 32 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      number |= (byte & 0x7fU) << shift;
      if (byte < 0x80) return number;
    }
    return std::nullopt;
  }

  std::string_view rest_;
  std::uint8_t quantum_;
  bool is_first_ = true;
  std::uint32_t value_ = UINT32_MAX;
  std::uint64_t end_ = 0;
};

}  // namespace

std::size_t GoTable::entry_size() const { return format_ == GoFormat::go1_16 ? pointer_size() : 4; }

std::size_t GoTable::fixed_size() const {
  return entry_size() + (format_ == GoFormat::go1_20 ? 40 : 36);
}

std::uint32_t GoTable::field(std::string_view record, Field which) const {
  return image_.u32(record, entry_size() + 4 * static_cast<std::size_t>(which));
}

// The index has an entry and the place of a record for each function, and then the end of the code.
std::uint64_t GoTable::entry_of(std::size_t index) const {
  const std::uint64_t at = index * 2 * entry_size();
  if (format_ == GoFormat::go1_16) return image_.pointer(records_, at);
  const std::uint32_t offset = image_.u32(records_, at);
  const auto after = std::ranges::upper_bound(text_, offset, {}, &TextPart::offset);
  if (after == text_.begin()) return 0;
  return std::prev(after)->address + (offset - std::prev(after)->offset);
}

std::optional<GoFunction> GoTable::function(std::size_t index) const {
  if (index >= count_) return std::nullopt;
  const auto record =
      clipped(records_, image_.number(records_, (index * 2 + 1) * entry_size(), entry_size()));
  const std::uint64_t entry = entry_of(index);
  const std::uint64_t next = entry_of(index + 1);
  if (record.size() < fixed_size() || next < entry) return std::nullopt;
  const auto name = c_string_at(names_, field(record, Field::name));
  if (name.empty()) return std::nullopt;
  // What lies between functions is padding, or code that the table does not know.
  const std::uint64_t extent = extent_of(field(record, Field::sp_table));
  const std::uint64_t flags = image_.number(record, fixed_size() - 3, 1);
  return GoFunction{.name = name,
                    .entry = entry,
                    .size = extent != 0 ? std::min(extent, next - entry) : next - entry,
                    .is_top_frame = (flags & top_frame_flag) != 0,
                    .writes_sp = (flags & sp_write_flag) != 0,
                    .record = record};
}

std::optional<GoFunction> GoTable::function_at(std::uint64_t address) const {
  std::size_t low = 0;
  for (std::size_t high = count_; low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (entry_of(middle) <= address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const auto found = low != 0 ? function(low - 1) : std::nullopt;
  return found && address - found->entry < found->size ? found : std::nullopt;
}

std::optional<std::int32_t> GoTable::value_at(std::uint32_t table, std::uint64_t offset) const {
  for (ValueRuns runs(values_, table, quantum_); runs.next();) {
    if (offset < runs.end()) return runs.value();
  }
  return std::nullopt;
}

std::uint64_t GoTable::extent_of(std::uint32_t table) const {
  std::uint64_t extent = 0;
  for (ValueRuns runs(values_, table, quantum_); runs.next();) extent = runs.end();
  return extent;
}

std::optional<std::int32_t> GoTable::sp_delta(const GoFunction& function,
                                              std::uint64_t address) const {
  return value_at(field(function.record, Field::sp_table), address - function.entry);
}

GoFrame GoTable::frame_at(const GoFunction& function, std::uint64_t offset) const {
  const auto file = value_at(field(function.record, Field::file_table), offset).value_or(-1);
  const auto line = value_at(field(function.record, Field::line_table), offset).value_or(-1);
  if (file < 0 || line < 0) return {};
  const std::uint64_t slot =
      std::uint64_t{field(function.record, Field::unit)} + static_cast<std::uint32_t>(file);
  if (slot >= unit_files_.size() / 4) return {};
  return {.path = c_string_at(paths_, image_.u32(unit_files_, slot * 4)),
          .line = static_cast<std::uint32_t>(line)};
}

std::string_view GoTable::inline_tree(const GoFunction& function) const {
  if (image_.number(function.record, fixed_size() - 1, 1) <= inline_tree_datum) return {};
  std::uint64_t data = fixed_size() + std::uint64_t{field(function.record, Field::table_count)} * 4;
  if (format_ != GoFormat::go1_16) {
    const std::uint32_t offset = image_.u32(function.record, data + inline_tree_datum * 4);
    return offset != UINT32_MAX ? clipped(function_data_, offset) : std::string_view();
  }
  data += data % pointer_size();  // Pointers are aligned, as the record is.
  const auto tree = image_.pointer(function.record, data + inline_tree_datum * pointer_size());
  return tree != 0 ? image_.bytes_at(tree) : std::string_view();
}

// Negative where the code is the function's own.
std::int32_t GoTable::inline_index(const GoFunction& function, std::uint64_t offset) const {
  if (field(function.record, Field::table_count) <= inline_index_table) return -1;
  const std::uint32_t table = image_.u32(function.record, fixed_size() + inline_index_table * 4);
  return value_at(table, offset).value_or(-1);
}

std::optional<GoTable::InlinedCall> GoTable::inlined_call(std::string_view tree,
                                                          std::int32_t index) const {
  const std::uint64_t size = format_ == GoFormat::go1_20 ? 16 : 20;
  const auto call = clipped(tree, static_cast<std::uint32_t>(index) * size, size);
  if (call.size() < size) return std::nullopt;
  if (format_ != GoFormat::go1_20)
    return InlinedCall{image_.u32(call, 12), image_.u32(call, 16), 0};
  return InlinedCall{image_.u32(call, 4), image_.u32(call, 8), image_.u32(call, 12)};
}

std::vector<GoFrame> GoTable::frames_at(const GoFunction& function, std::uint64_t address) const {
  constexpr std::size_t most_frames = 256;
  const auto tree = inline_tree(function);
  std::uint64_t offset = address - function.entry;
  std::vector<GoFrame> frames;
  for (auto index = inline_index(function, offset); index >= 0;
       index = inline_index(function, offset)) {
    const auto call = inlined_call(tree, index);
    const auto name = call ? c_string_at(names_, call->name) : std::string_view();
    // The line would be that of a function which cannot be named.
    if (!call || name.empty() || frames.size() == most_frames) return {{.function = function.name}};
    auto& frame = frames.emplace_back(frame_at(function, offset));
    frame.function = name;
    frame.declared_on = call->declared_on;
    offset = call->call_offset;
  }
  auto& own = frames.emplace_back(frame_at(function, offset));
  own.function = function.name;
  if (format_ == GoFormat::go1_20) own.declared_on = field(function.record, Field::declared_on);
  return frames;
}

}  // namespace perfhost
