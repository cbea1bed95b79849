#include "engine/symbols/kernel/bpf_code.hpp"

#include <linux/bpf.h>

#include <cstddef>

namespace perfhost::symbols {
namespace {

using kernel::ByteReader;

// A bpf_prog_info, whose pointers are offsets into the data after it.
struct StoredProgram {
  ByteReader info;
  ByteReader data;

  static ByteReader at(ByteReader reader, std::uint64_t offset) {
    reader.bytes(offset);
    return reader;
  }
  std::uint32_t number(std::size_t field) const { return at(info, field).u32(); }
  ByteReader array(std::size_t field) const { return at(data, at(info, field).u64()); }
};

// Bits that say which arrays were stored.
constexpr std::uint64_t code_arrays = 1 << 0 | 1 << 3 | 1 << 4;  // Bytes, starts and lengths.
constexpr std::uint64_t line_arrays = 1 << 6 | 1 << 7;           // Lines and their addresses.

// By address.
std::map<std::uint64_t, SourceLine> lines_of(const StoredProgram& program,
                                             std::string_view strings) {
  constexpr int column_bits = 10;
  constexpr std::size_t longest_path = 4096;
  auto entries = program.array(offsetof(bpf_prog_info, line_info));
  auto addresses = program.array(offsetof(bpf_prog_info, jited_line_info));
  const std::uint32_t entry_size = program.number(offsetof(bpf_prog_info, line_info_rec_size));
  std::map<std::uint64_t, SourceLine> lines;
  for (auto left = program.number(offsetof(bpf_prog_info, nr_jited_line_info)); left != 0; --left) {
    ByteReader entry(entries.bytes(entry_size), entries.order());
    entry.u32();  // The instruction before it was compiled.
    const auto path =
        strings.substr(std::min<std::size_t>(entry.u32(), strings.size()), longest_path);
    entry.u32();  // The line's text.
    const SourceLine line{path.substr(0, path.find('\0')), entry.u32() >> column_bits};
    lines[addresses.u64()] = line;
  }
  return lines;
}

}  // namespace

BpfPrograms::BpfPrograms(std::string programs, std::string types, kernel::ByteOrder order)
    : programs_(std::move(programs)), types_(std::move(types)), order_(order) {
  read_types();
  try {
    ByteReader reader(programs_, order_);
    for (std::uint32_t left = reader.u32(); left != 0; --left) read_program(reader);
  } catch (const kernel::MalformedData&) {
    return;  // Whoever asks for one of the rest is told that it is missing.
  }
}

void BpfPrograms::read_types() try {
  ByteReader reader(types_, order_);
  for (std::uint32_t left = reader.u32(); left != 0; --left) {
    const std::uint32_t id = reader.u32();
    const ByteReader whole(reader.bytes(reader.u32()), order_);
    const std::uint64_t header_size = StoredProgram::at(whole, 4).u32();
    auto place = StoredProgram::at(whole, 16);
    auto strings = StoredProgram::at(whole, header_size + place.u32());
    strings_[id] = strings.bytes(place.u32());
  }
} catch (const kernel::MalformedData&) {
  return;  // Code is still worth showing without its lines.
}

void BpfPrograms::read_program(ByteReader& reader) {
  const std::uint32_t info_size = reader.u32();
  const std::uint32_t data_size = reader.u32();
  const std::uint64_t arrays = reader.u64();
  const StoredProgram program{{reader.bytes(info_size), order_}, {reader.bytes(data_size), order_}};
  const std::uint32_t count = program.number(offsetof(bpf_prog_info, nr_jited_ksyms));
  if ((arrays & code_arrays) != code_arrays || count == 0) return;
  const auto strings = strings_.find(program.number(offsetof(bpf_prog_info, btf_id)));
  std::map<std::uint64_t, SourceLine> lines;
  if ((arrays & line_arrays) == line_arrays && strings != strings_.end())
    lines = lines_of(program, strings->second);

  auto code = program.array(offsetof(bpf_prog_info, jited_prog_insns));
  auto starts = program.array(offsetof(bpf_prog_info, jited_ksyms));
  auto lengths = program.array(offsetof(bpf_prog_info, jited_func_lens));
  for (std::uint32_t index = 0; index < count; ++index) {
    const std::uint64_t start = starts.u64();
    const std::uint32_t length = lengths.u32();
    Compiled function{code.bytes(length)};
    for (auto line = lines.lower_bound(start); line != lines.end() && line->first - start < length;
         line = lines.erase(line))
      function.lines[line->first - start] = line->second;
    // The kernel uses addresses again, and nothing here tells which program had them when.
    const auto [entry, is_new] = functions_.try_emplace({start, length}, function);
    if (!is_new && entry->second.bytes != function.bytes) entry->second = {};
  }
}

const BpfPrograms::Compiled* BpfPrograms::find(std::uint64_t start, std::uint32_t length) const {
  const auto found = functions_.find({start, length});
  return found != functions_.end() && !found->second.bytes.empty() ? &found->second : nullptr;
}

}  // namespace perfhost::symbols
