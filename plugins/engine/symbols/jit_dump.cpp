#include "symbols/jit_dump.hpp"

#include <algorithm>

#include "kernel/sysfs.hpp"
#include "symbols/printable.hpp"

namespace perfhost::symbols {
namespace {

using kernel::ByteOrder;
using kernel::ByteReader;

constexpr std::uint32_t magic = 0x4a695444;
constexpr std::uint64_t times_are_cycles = 1;
enum RecordType : std::uint32_t { code_load, code_move, debug_info };

// V8 leaves this in the header's padding, and adds the size of an ELF header to its lines'
// addresses.
constexpr std::uint32_t mark_of_v8 = 0xdeadbeef;
constexpr std::uint64_t line_bias_of_v8 = 0x40;

constexpr std::size_t entry_head_size = 16;
constexpr std::string_view same_path = "\xff";

std::string_view take_text(ByteReader& reader) {
  const auto text = reader.rest().substr(0, reader.rest().find('\0'));
  reader.bytes(std::min(text.size() + 1, reader.rest().size()));
  return text;
}

// None if they make no sense. With a `path_size`, the paths are passed over.
std::vector<std::pair<std::uint64_t, SourceLine>> read_entries(ByteReader reader,
                                                               std::uint64_t count,
                                                               std::uint64_t base,
                                                               std::size_t path_size) {
  std::vector<std::pair<std::uint64_t, SourceLine>> entries;
  for (; count != 0; --count) {
    if (reader.rest().size() <= entry_head_size) return {};
    const std::uint64_t offset = reader.u64() - base;
    const std::uint32_t line = reader.u32();
    reader.u32();  // The column.
    const auto path = path_size != 0 ? reader.bytes(path_size).substr(0, 0) : take_text(reader);
    if (offset > UINT32_MAX || (path != same_path && printable(std::string(path)) != path))
      return {};
    entries.emplace_back(offset, SourceLine{path, line});
  }
  return entries;
}

// V8 names a function as in "JS:*hot /app/hot.js:1:13".
std::string_view path_in(std::string_view name) {
  name.remove_prefix(name.find(' ') + 1);
  for (int number = 0; number < 2; ++number) name = name.substr(0, name.rfind(':'));
  return name;
}

}  // namespace

bool JitDump::is_named_so(std::string_view path) {
  return path.ends_with(".dump") && path.substr(path.rfind('/') + 1).starts_with("jit-");
}

JitDump::JitDump(const std::string& path, bool shares_clock) : shares_clock_(shares_clock) {
  try {
    read(kernel::text_of(path));
  } catch (const kernel::MalformedData&) {
    // A JIT that was killed leaves its last record unfinished.
    if (codes_.empty()) problem_ = "it is missing, or is no jitdump file";
  }
  std::ranges::stable_sort(placements_, {}, &Placement::time);
  for (const auto& each : placements_) pieces_.add(each.start, codes_[each.code].symbol.size);
  pieces_.seal();
}

void JitDump::read(std::string_view bytes) {
  const auto order =
      ByteReader(bytes, ByteOrder::native).u32() == magic ? ByteOrder::native : ByteOrder::swapped;
  ByteReader header(bytes, order);
  if (header.u32() != magic) throw kernel::MalformedData("no magic");
  header.u32();  // The version.
  const std::uint32_t header_size = header.u32();
  header.u32();  // The machine.
  Pending pending{header.u32() == mark_of_v8 ? line_bias_of_v8 : 0};
  header.bytes(12);  // The process and the time.
  if ((header.u64() & times_are_cycles) != 0) shares_clock_ = false;

  ByteReader records(bytes, order);
  records.bytes(header_size);
  while (!records.rest().empty()) {
    const std::uint32_t type = records.u32();
    const std::uint64_t size = records.u32();
    read_record(type, {records.bytes(size - 8), order}, pending);
  }
}

void JitDump::read_record(std::uint32_t type, ByteReader body, Pending& pending) {
  const std::uint64_t time = body.u64();
  if (type == debug_info) return read_lines(body, pending);
  if (type != code_load && type != code_move) return;
  body.bytes(type == code_load ? 16 : 24);  // The process, the thread, and addresses that we have.
  const std::uint64_t start = body.u64();
  const auto size = static_cast<std::uint32_t>(body.u64());
  const std::uint64_t index = body.u64();
  if (type == code_load) {
    // A byte apart, so that a return address at the very end is no other function's.
    const std::uint64_t own_start =
        codes_.empty() ? 0 : codes_.back().symbol.start + codes_.back().symbol.size + 1;
    const char* name = strings_.keep(take_text(body)).data();
    auto lines = pending.lines.extract(start);
    pending.codes[index] = codes_.size();
    codes_.push_back(
        {{own_start, name, size}, lines ? std::move(lines.mapped()) : std::vector<Line>()});
  }
  if (const auto code = pending.codes.find(index); code != pending.codes.end()) {
    placements_.push_back({time, start, code->second});
  }
}

void JitDump::read_lines(ByteReader& body, Pending& pending) {
  const std::uint64_t start = body.u64();
  const std::uint64_t count = body.u64();
  const std::uint64_t base = start + pending.line_bias;
  auto entries = read_entries(body, count, base, 0);
  // Some versions of V8 write stray bytes, NULs among them, in place of each path. If the paths
  // have one length, the padding leaves few that it can be.
  for (std::size_t padding = 0; entries.empty() && count != 0 && padding < 8; ++padding) {
    const std::size_t size = body.rest().size() - std::min(padding, body.rest().size());
    if (size % count == 0 && size / count > entry_head_size)
      entries = read_entries(body, count, base, size / count - entry_head_size);
  }
  auto& lines = pending.lines[start] = {};
  std::string_view path;
  for (const auto& [offset, source] : entries) {
    if (source.path != same_path && source.path != path) path = strings_.keep(source.path);
    lines.push_back({offset, {path, source.line}});
  }
  std::ranges::stable_sort(lines, {}, &Line::offset);
}

std::size_t JitDump::epoch_at(std::uint64_t time) const {
  if (!shares_clock_) return placements_.size();
  return static_cast<std::size_t>(
      std::ranges::upper_bound(placements_, time, {}, &Placement::time) - placements_.begin());
}

std::optional<std::uint64_t> JitDump::translate(std::uint64_t address, std::size_t epoch) const {
  const auto number = pieces_.find(address, epoch);
  if (!number) return std::nullopt;
  const auto& placement = placements_[*number];
  return codes_[placement.code].symbol.start + (address - placement.start);
}

const JitDump::Code* JitDump::code_at(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(codes_, address, {},
                                              [](const Code& code) { return code.symbol.start; });
  return after != codes_.begin() ? &*std::prev(after) : nullptr;
}

std::optional<Function> JitDump::function_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr) return std::nullopt;
  return Function{code->symbol.start, code->symbol.size, {&code->symbol, 1}};
}

SourceLine JitDump::line_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr || code->lines.empty()) return {};
  const auto after =
      std::ranges::upper_bound(code->lines, address - code->symbol.start, {}, &Line::offset);
  const auto [path, line] = (after != code->lines.begin() ? std::prev(after) : after)->source;
  return {path.empty() ? path_in(code->symbol.name) : path, line};
}

}  // namespace perfhost::symbols
