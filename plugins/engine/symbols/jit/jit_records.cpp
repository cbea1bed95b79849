#include "engine/symbols/jit/jit_records.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "abi/bytes.hpp"
#include "support/printable.hpp"

namespace perfhost::symbols {
namespace {

using kernel::ByteOrder;
using kernel::ByteReader;

constexpr std::uint32_t magic = 0x4a695444;
constexpr std::uint64_t times_are_cycles = 1;
enum RecordType : std::uint32_t { code_load, code_move, debug_info, code_close, unwinding_info };

// V8 and LLVM add the size of an ELF header to their lines' addresses. V8 leaves its mark in the
// header's padding.
constexpr std::uint64_t elf_header_size = 0x40;
constexpr std::uint32_t mark_of_v8 = 0xdeadbeef;

constexpr std::size_t entry_head_size = 16;
constexpr std::string_view same_path = "\xff";

std::string_view take_text(ByteReader& reader) {
  const auto text = reader.rest().substr(0, reader.rest().find('\0'));
  reader.bytes(std::min(text.size() + 1, reader.rest().size()));
  return text;
}

// None if they make no sense. With a `path_size`, the paths are passed over.
std::vector<JitLine> read_entries(ByteReader reader, std::uint64_t count, std::uint64_t base,
                                  std::size_t path_size) {
  std::vector<JitLine> entries;
  for (; count != 0; --count) {
    if (reader.rest().size() <= entry_head_size) return {};
    const std::uint64_t offset = reader.u64() - base;
    const std::uint32_t line = reader.u32();
    reader.u32();  // The column.
    const auto path = path_size != 0 ? reader.bytes(path_size).substr(0, 0) : take_text(reader);
    if (offset > UINT32_MAX || (path != same_path && printable(std::string(path)) != path))
      return {};
    entries.push_back(
        {offset, {path != same_path || entries.empty() ? path : entries.back().source.path, line}});
  }
  return entries;
}

// V8 names a function as in "JS:*hot /app/hot.js:1:13".
std::string_view path_in(std::string_view name) {
  name.remove_prefix(name.find(' ') + 1);
  for (int number = 0; number < 2; ++number) name = name.substr(0, name.rfind(':'));
  return name;
}

// LLVM leaves no mark but its folder. Elsewhere, no line at the start of any function and one past
// the end of some function show the same.
bool has_lines_of_llvm(const std::vector<JitCode>& codes, std::string_view path) {
  bool is_past_end = false;
  for (const auto& code : codes) {
    if (code.lines.empty()) continue;
    if (code.lines.front().offset < elf_header_size) return false;
    is_past_end = is_past_end || code.lines.back().offset > code.size;
  }
  return is_past_end || path.find("/llvm-IR-jit-") != std::string_view::npos;
}

class JitReader {
 public:
  std::optional<JitRecords> read(std::string_view bytes, std::string_view path) && {
    try {
      read_records(read_header(bytes));
    } catch (const kernel::MalformedData&) {
      // A JIT that was killed leaves its last record unfinished.
      if (records_.placements.empty()) return std::nullopt;
      records_.is_torn = true;
    }
    if (line_bias_ == 0 && has_lines_of_llvm(records_.codes, path)) {
      for (auto& code : records_.codes) {
        for (auto& line : code.lines) line.offset -= elf_header_size;
      }
    }
    std::ranges::stable_sort(records_.placements, {}, &JitPlacement::time);
    return std::move(records_);
  }

 private:
  ByteReader read_header(std::string_view bytes) {
    const auto order = ByteReader(bytes, ByteOrder::native).u32() == magic ? ByteOrder::native
                                                                           : ByteOrder::swapped;
    ByteReader header(bytes, order);
    if (header.u32() != magic) throw kernel::MalformedData("no magic");
    header.u32();  // The version.
    const std::uint32_t header_size = header.u32();
    records_.machine = header.u32();
    line_bias_ = header.u32() == mark_of_v8 ? elf_header_size : 0;
    records_.pid = header.u32();
    records_.time = header.u64();
    records_.times_are_cycles = (header.u64() & times_are_cycles) != 0;
    ByteReader rest(bytes, order);
    rest.bytes(header_size);
    return rest;
  }

  void read_records(ByteReader reader) {
    while (!reader.rest().empty()) {
      const std::uint32_t type = reader.u32();
      const std::uint64_t size = reader.u32();
      ByteReader body(reader.bytes(size - 8), reader.order());
      const std::uint64_t time = body.u64();
      if (type == debug_info) read_lines(body);
      if (type == unwinding_info) read_unwinding(body);
      if (type == code_load || type == code_move) read_placement(type, time, body);
    }
  }

  void read_placement(std::uint32_t type, std::uint64_t time, ByteReader body) {
    body.bytes(type == code_load ? 16
                                 : 24);  // The process, the thread, and addresses that we have.
    const std::uint64_t start = body.u64();
    const auto size = static_cast<std::uint32_t>(body.u64());
    const std::uint64_t index = body.u64();
    auto& placement = records_.placements.emplace_back(JitPlacement{time, start, index});
    if (type == code_load) {
      JitCode code{.index = index, .name = take_text(body), .size = size};
      code.bytes = body.rest().substr(0, size);
      code.unwinding = std::exchange(unwinding_, {});
      if (auto lines = lines_.extract(start)) code.lines = std::move(lines.mapped());
      for (auto& [offset, source] : code.lines) {
        if (source.path.empty() || source.path == same_path) source.path = path_in(code.name);
      }
      placement.loaded = records_.codes.size();
      records_.codes.push_back(std::move(code));
    }
  }

  void read_unwinding(ByteReader body) {
    const auto sizes = body.words(3);
    if (sizes[0] > body.rest().size() || sizes[1] > sizes[0]) return;
    unwinding_ = {body.bytes(sizes[0] - sizes[1]), body.bytes(sizes[1]), sizes[2] != 0};
  }

  void read_lines(ByteReader body) {
    const std::uint64_t start = body.u64();
    const std::uint64_t count = body.u64();
    const std::uint64_t base = start + line_bias_;
    auto entries = read_entries(body, count, base, 0);
    // Some versions of V8 write stray bytes, NULs among them, in place of each path. If the paths
    // have one length, the padding leaves few that it can be.
    for (std::size_t padding = 0; entries.empty() && count != 0 && padding < 8; ++padding) {
      const std::size_t size = body.rest().size() - std::min(padding, body.rest().size());
      if (size % count == 0 && size / count > entry_head_size)
        entries = read_entries(body, count, base, size / count - entry_head_size);
    }
    std::ranges::stable_sort(entries, {}, &JitLine::offset);
    lines_[start] = std::move(entries);
  }

  JitRecords records_;
  std::uint64_t line_bias_ = 0;
  // These two precede their code.
  std::map<std::uint64_t, std::vector<JitLine>> lines_;  // By address.
  JitUnwinding unwinding_;
};

}  // namespace

bool is_jit_dump(std::string_view path) {
  return path.ends_with(".dump") && path.substr(path.rfind('/') + 1).starts_with("jit-");
}

std::optional<JitRecords> read_jit_records(std::string_view bytes, std::string_view path) {
  return JitReader().read(bytes, path);
}

}  // namespace perfhost::symbols
