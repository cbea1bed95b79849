#include "detail_text.hpp"

#include <algorithm>

#include "engine/dump/value_text.hpp"
#include "engine/sources/hardware-trace/decoded_events.hpp"
#include "engine/sources/perf/perf_source.hpp"
#include "engine/tracepoints/tracepoints.hpp"
#include "frontend/scripting/data_source_text.hpp"

namespace perfhost::script {
namespace {

void add_bpf_output(Text& text, std::string_view bytes) {
  constexpr std::size_t width = 8;
  text.add("\n");
  for (std::size_t start = 0; start < bytes.size(); start += width) {
    text.add(FMT_COMPILE("{:>17} {:04x}:{}\n"), start == 0 ? "BPF output:" : "", start,
             dump::bytes_and_letters(bytes.substr(start, width), width));
  }
  const auto string = bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  if (string.size() < bytes.size() && std::ranges::all_of(string, dump::is_printable)) {
    text.add(FMT_COMPILE("{:>17} \"{}\"\n"), "BPF string:", string);
  }
}

}  // namespace

void DetailText::add_before_code(Text& text, Fields fields, const model::Batch& batch,
                                 std::uint32_t row) {
  const auto& details = batch.details;
  // Only a sample from a hardware trace has flags, but any has their column.
  if (fields[flags]) trace_.add_flags(text, details.flow[row]);
  if (const auto* format = fields[trace] ? recording_.tracepoint(batch.event[row]) : nullptr) {
    text.add(recording_.tracepoints().printable_text(*format, view(details.payload[row])));
  }
  if (fields[synth]) trace_.add_payload(text, batch, row);
  if (fields[callindent]) trace_.add_call(text, fields, batch, row);
  if (fields[addr] && !recording_.events()[batch.event[row]].is_every_branch()) {
    add_address(text, fields, batch, row);
  }
  if (fields[data_src]) add_data_source(text, details.data_source[row]);
  if (fields[weight]) text.add(FMT_COMPILE("{:16}"), details.weight[row]);
  if (fields[ins_lat]) text.add(FMT_COMPILE("{:16}"), details.latencies[row] & UINT16_MAX);
}

void DetailText::add_after_code(Text& text, Fields fields, const model::Batch& batch,
                                std::uint32_t row) {
  const auto& details = batch.details;
  if (fields[addr] && recording_.events()[batch.event[row]].is_every_branch()) {
    text.add(" => ");
    add_address(text, fields, batch, row);
  }

  if (details.record[row] != nullptr && (fields[iregs] || fields[uregs])) {
    // In a group that its leader samples, the record is the leader's.
    const auto& reader = *sources::reader_of(recording_.source());
    const kernel::Record record(details.record[row], reader.metadata().order);
    const std::uint32_t owner = reader.events().event_of(record);
    const auto& attributes = recording_.events()[owner].attributes;
    const auto tail = reader.events().layout(owner).tail(record);
    if (fields[iregs]) add_registers(text, attributes.sample_regs_intr, tail.interrupt_registers);
    if (fields[uregs]) add_registers(text, attributes.sample_regs_user, tail.user_registers);
  }
  if (fields[brstack] || fields[brstacksym] || fields[brstackoff]) {
    add_branches(text, fields, details.branches_of(row));
  }
  if (fields[bpf_output]) add_bpf_output(text, view(details.payload[row]));
  if (fields[insnlen] || fields[insn] || fields[disasm]) {
    add_instruction(text, fields, batch.location[row], batch.ip[row]);
  }
  if (lists_blocks(fields)) {
    if (!blocks_) blocks_.emplace(recording_, style_, source_code_);
    blocks_->add(text, fields, batch, row);
  }
  if (fields[phys_addr]) text.add(FMT_COMPILE("{:16x}"), details.physical_address[row]);
  if (fields[data_page_size]) text.add(" " + dump::size_text(details.data_page_size[row]));
  if (fields[code_page_size]) text.add(" " + dump::size_text(details.code_page_size[row]));
  if (fields[ipc]) add_ipc(text, batch, row);
}

void DetailText::add_ipc(Text& text, const model::Batch& batch, std::uint32_t row) {
  const auto& recorded = recording_.events()[batch.event[row]];
  if (!recorded.is_decoded || recorded.has(PERF_SAMPLE_RAW)) return;
  sources::CycleCount count;
  view(batch.details.payload[row]).copy(reinterpret_cast<char*>(&count), sizeof(count));
  if (count.instructions == 0 || count.cycles == 0) return;
  const std::uint64_t hundredths = 100 * count.instructions / count.cycles;
  text.add(FMT_COMPILE(" \t IPC: {}.{:02} ({}/{}) "), hundredths / 100, hundredths % 100,
           count.instructions, count.cycles);
  has_shown_ipc_ = true;
}

void DetailText::add_under_line(Text& text, Fields fields, const model::Batch& batch,
                                std::uint32_t row) {
  if (!fields[srccode]) return;
  source_code_.add(text, recording_.catalog().threads[batch.thread[row]].tid,
                   recording_.names().source_line(batch.location[row]));
}

void DetailText::add_address(Text& text, Fields fields, const model::Batch& batch,
                             std::uint32_t row) {
  const auto& recorded = recording_.events()[batch.event[row]];
  const LocationId location = batch.details.address_location[row];
  text.add(FMT_COMPILE("{:16x}"), batch.details.address[row]);
  // perf names the address only for these, and parsers count on that.
  if (!recorded.is_page_fault() && !recorded.is_every_branch()) return;
  if (fields[sym]) {
    text.add(" ");
    add_symbol(text, location, fields[symoff]);
  }
  if (fields[dso]) text.add(FMT_COMPILE(" ({})"), path_at(location));
}

void DetailText::add_symbol(Text& text, LocationId location, bool with_offset) {
  auto& names = recording_.names();
  const auto& symbol = names.symbol(names.symbol_of(location));
  text.add(symbol.name);
  if (!with_offset || symbol.is_unknown || symbol.length == 0) return;
  text.add(FMT_COMPILE("+{:#x}"), recording_.catalog().locations[location].address - symbol.start);
}

const std::string& DetailText::path_at(LocationId location) const {
  const auto& catalog = recording_.catalog();
  return style_.path_of(catalog.files[catalog.locations[location].file]);
}

void DetailText::add_data_source(Text& text, std::uint64_t source) {
  auto& words = data_sources_[source];
  if (words.empty()) words = describe_data_source(source);
  data_source_width_ = std::max(data_source_width_, words.size());
  text.add(FMT_COMPILE("{:16x} {:{}}"), source, words, data_source_width_);
}

void DetailText::add_registers(Text& text, std::uint64_t mask,
                               const kernel::SampledRegisters& registers) {
  if (registers.abi == PERF_SAMPLE_REGS_ABI_NONE) return;
  auto& names = register_names_[mask];
  if (names.empty()) {
    names = dump::register_names(recording_.architecture(), mask);
  }
  text.add(FMT_COMPILE(" ABI:{} "), registers.abi);
  for (std::size_t index = 0; index < names.size(); ++index) {
    text.add(FMT_COMPILE("{:>5}:0x{:x} "), names[index], registers.values[index]);
  }
}

void DetailText::add_branch_end(Text& text, Fields fields, LocationId location,
                                std::uint64_t address) {
  if (fields[brstack]) {
    text.add(FMT_COMPILE("0x{:x}"), address);
  } else if (fields[brstacksym]) {
    add_symbol(text, location, true);
  } else {
    text.add(FMT_COMPILE("0x{:x}"), recording_.catalog().locations[location].address);
  }
  if (fields[dso]) text.add(FMT_COMPILE("({})"), path_at(location));
}

void DetailText::add_branches(Text& text, Fields fields,
                              std::span<const perfhost_branch> branches) {
  for (const auto& branch : branches) {
    const auto mark = [&](std::uint64_t flag, char letter, char otherwise = '-') {
      return (branch.flags & flag) != 0 ? letter : otherwise;
    };
    if (fields[brstack] || !fields[brstacksym]) text.add(" ");
    add_branch_end(text, fields, LocationId(branch.from), branch.from_ip);
    text.add("/");
    add_branch_end(text, fields, LocationId(branch.to), branch.to_ip);
    text.add(FMT_COMPILE("/{}/{}/{}/{}/{} "),
             mark(PERFHOST_BRANCH_PREDICTED, 'P', mark(PERFHOST_BRANCH_MISPREDICTED, 'M')),
             mark(PERFHOST_BRANCH_IN_TRANSACTION, 'X'), mark(PERFHOST_BRANCH_ABORT, 'A'),
             branch.flags >> PERFHOST_BRANCH_CYCLES_SHIFT & UINT16_MAX,
             dump::branch_type_name(branch.flags));
  }
}

void DetailText::add_instruction(Text& text, Fields fields, LocationId location,
                                 std::uint64_t address) {
  if (!instructions_) {
    instructions_.emplace(recording_.catalog(), recording_.architecture());
  }
  const auto bytes = instructions_->bytes_at(location);
  if (fields[insnlen]) text.add(FMT_COMPILE(" ilen: {}"), bytes.size());
  if (bytes.empty()) return;
  if (fields[insn]) {
    text.add(" insn:");
    for (const char byte : bytes)
      text.add(FMT_COMPILE(" {:02x}"), static_cast<unsigned char>(byte));
  }
  if (fields[disasm]) text.add(FMT_COMPILE(" \t{}"), instructions_->text_at(location, address));
}

}  // namespace perfhost::script
