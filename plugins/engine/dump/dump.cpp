#include "engine/dump/dump.hpp"

#include <fmt/format.h>

#include "engine/dump/record_text.hpp"
#include "engine/dump/value_text.hpp"
#include "engine/perfdata/reader.hpp"
#include "support/printable.hpp"

namespace perfhost::dump {

using namespace perfdata;

namespace {

using kernel::ByteReader;
using kernel::Record;

// The text of one record.
class RecordDump {
 public:
  RecordDump(const Reader& reader, Record record, std::uint64_t offset)
      : reader_(reader), record_(record) {
    const bool is_kernels = record.type() < first_tool_record;
    if (const auto index = is_kernels ? reader.events().event_of(record) : EventIndex::unknown;
        index != EventIndex::unknown) {
      event_ = &reader.metadata().events[index];
      layout_ = &reader.events().layout(index);
    }
    add_bytes(offset);
    add_cpu_and_time();
    add("{} [{:#x}]: ", hexadecimal(offset), record.size());
    try {
      add_contents();
    } catch (const kernel::MalformedData& error) {
      add(": {}\n", error.what());
    }
  }

  const std::string& text() const { return text_; }

 private:
  template <typename... Values>
  void add(fmt::format_string<Values...> layout, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), layout, std::forward<Values>(values)...);
  }

  bool has(std::uint64_t field) const { return (event_->attributes.sample_type & field) != 0; }
  bool reads(std::uint64_t field) const { return (event_->attributes.read_format & field) != 0; }

  void add_bytes(std::uint64_t offset);
  void add_cpu_and_time();
  void add_contents();
  void add_read(ByteReader body);
  void add_sample();
  void add_branches(const kernel::Words& branches);
  void add_registers(std::string_view kind, std::uint64_t mask,
                     const kernel::SampledRegisters& registers);
  void add_costs(const kernel::SampleTail& tail);
  void add_counters(ByteReader values);

  const Reader& reader_;
  Record record_;
  // Null for the tool's records, and for those whose id is no event's.
  const Event* event_ = nullptr;
  const kernel::SampleLayout* layout_ = nullptr;
  std::string text_;
};

void RecordDump::add_bytes(std::uint64_t offset) {
  constexpr std::size_t width = 16;
  const std::string_view bytes(record_.data(), record_.size());
  add("\n{}@{} [{:#x}]: event: {}\n.\n. ... raw event: size {} bytes\n", hexadecimal(offset),
      reader_.metadata().is_pipe_format ? "pipe" : printable(reader_.input().name), bytes.size(),
      record_.type(), bytes.size());
  for (std::size_t start = 0; start < bytes.size(); start += width) {
    add(".  {:04x}: {}\n", start, bytes_and_letters(bytes.substr(start, width), width));
  }
  text_ += '\n';
}

void RecordDump::add_cpu_and_time() {
  const auto& events = reader_.metadata().events;
  const bool is_sample = record_.type() == PERF_RECORD_SAMPLE;
  if (events.empty() || (!is_sample && events.front().attributes.sample_id_all == 0)) {
    return add("-1 -1 ");
  }
  kernel::Trailer origin{.cpu = 0};
  if (layout_ != nullptr && is_sample) {
    origin = {.cpu = layout_->head(record_).cpu, .time = layout_->time(record_)};
  } else if (layout_ != nullptr) {
    origin = layout_->trailer(record_);
  }
  std::uint64_t fields = 0;
  for (const auto& event : events) fields |= event.attributes.sample_type;
  if ((fields & PERF_SAMPLE_CPU) != 0) add("{} ", static_cast<std::uint32_t>(origin.cpu));
  if ((fields & PERF_SAMPLE_TIME) != 0) add("{} ", origin.time);
}

void RecordDump::add_contents() {
  auto body = record_.body();
  switch (event_ != nullptr ? record_.type() : 0) {
    case PERF_RECORD_SAMPLE:
      return add_sample();
    case PERF_RECORD_READ:
      add("PERF_RECORD_READ");
      return add_read(body);
    case PERF_RECORD_LOST:
      return add("PERF_RECORD_LOST: id:{}: lost:{}\n", body.u64(), kernel::lost_count(record_));
    case PERF_RECORD_LOST_SAMPLES:
      return add("PERF_RECORD_LOST_SAMPLES: id:{}: lost samples :{}\n",
                 layout_->trailer(record_).id, kernel::lost_count(record_));
    default:
      text_ += describe_record(record_);
  }
}

void RecordDump::add_read(ByteReader body) {
  const std::int32_t pid = body.i32();
  const std::int32_t tid = body.i32();
  if (reads(PERF_FORMAT_GROUP)) {
    add(": {} {} {}\n", pid, tid, printable(event_->name));
    return add_counters(body);
  }
  add(": {} {} {} {}\n", pid, tid, printable(event_->name), body.u64());
  if (reads(PERF_FORMAT_TOTAL_TIME_ENABLED)) add("... time enabled : {}\n", body.u64());
  if (reads(PERF_FORMAT_TOTAL_TIME_RUNNING)) add("... time running : {}\n", body.u64());
  if (reads(PERF_FORMAT_ID)) add("... id           : {}\n", body.u64());
  if (reads(PERF_FORMAT_LOST)) add("... lost         : {}\n", body.u64());
}

void RecordDump::add_sample() {
  const auto head = layout_->head(record_);
  const auto tail = layout_->tail(record_);
  add("PERF_RECORD_SAMPLE(IP, {:#x}): {}/{}: {} period: {} addr: {}\n", record_.misc(), head.pid,
      head.tid, hexadecimal(head.ip), head.period, hexadecimal(head.address));
  if (has(PERF_SAMPLE_CALLCHAIN)) add("... FP chain: nr:{}\n", tail.call_chain.size());
  for (std::size_t index = 0; index < tail.call_chain.size(); ++index) {
    add("..... {:2}: {:016x}\n", index, tail.call_chain[index]);
  }
  if (has(PERF_SAMPLE_BRANCH_STACK)) add_branches(tail.branches);
  add_registers("user", event_->attributes.sample_regs_user, tail.user_registers);
  add_registers("intr", event_->attributes.sample_regs_intr, tail.interrupt_registers);
  if (has(PERF_SAMPLE_STACK_USER)) {
    // The offset is that of the size, which comes before the copy.
    add("... ustack: size {}, offset {:#x}\n", tail.user_stack.size(),
        tail.user_stack.data() - record_.data() - 8);
  }
  add_costs(tail);
  if (has(PERF_SAMPLE_READ)) {
    add("... sample_read:\n");
    const std::string_view bytes(record_.data(), record_.size());
    add_counters({bytes.substr(layout_->head_size()), record_.order()});
  }
}

void RecordDump::add_branches(const kernel::Words& branches) {
  const bool is_call_stack =
      (event_->attributes.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0;
  add("... branch {}: nr:{}\n", is_call_stack ? "callstack" : "stack", branches.size() / 3);
  for (std::size_t word = 0; word < branches.size(); word += 3) {
    const std::uint64_t flags = kernel::branch_flags(branches[word + 2], record_.order());
    const auto mark = [&](int bit, char letter) { return (flags >> bit & 1) != 0 ? letter : ' '; };
    add("..... {:2}: {:016x} -> {:016x} {} cycles {}{}{}{} {:x} {}\n", word / 3, branches[word],
        branches[word + 1], flags >> 4 & UINT16_MAX, mark(0, 'M'), mark(1, 'P'), mark(3, 'A'),
        mark(2, 'T'), flags >> 33, branch_type_name(flags));
  }
}

void RecordDump::add_registers(std::string_view kind, std::uint64_t mask,
                               const kernel::SampledRegisters& registers) {
  if (registers.abi == PERF_SAMPLE_REGS_ABI_NONE) return;
  add("... {} regs: mask {:#x} ABI {}-bit\n", kind, mask,
      registers.abi == PERF_SAMPLE_REGS_ABI_32 ? 32 : 64);
  const auto names = register_names(reader_.metadata().architecture(), mask);
  for (std::size_t index = 0; index < names.size(); ++index) {
    add(".... {:5} {:#018x}\n", names[index], registers.values[index]);
  }
}

void RecordDump::add_costs(const kernel::SampleTail& tail) {
  if (has(PERF_SAMPLE_WEIGHT_STRUCT)) {
    add("... weight: {},{:#x},{:#x}\n", tail.weight & UINT32_MAX, tail.weight >> 32 & UINT16_MAX,
        tail.weight >> 48);
  } else if (has(PERF_SAMPLE_WEIGHT)) {
    add("... weight: {}\n", tail.weight);
  }
  if (has(PERF_SAMPLE_DATA_SRC)) add(" . data_src: {:#x}\n", tail.data_source);
  if (has(PERF_SAMPLE_PHYS_ADDR)) add(" .. phys_addr: {:#x}\n", tail.physical_address);
  if (has(PERF_SAMPLE_DATA_PAGE_SIZE)) {
    add(" .. data page size: {}\n", size_text(tail.data_page_size));
  }
  if (has(PERF_SAMPLE_CODE_PAGE_SIZE)) {
    add(" .. code page size: {}\n", size_text(tail.code_page_size));
  }
  if (has(PERF_SAMPLE_TRANSACTION)) add("... transaction: {:x}\n", tail.transaction);
}

void RecordDump::add_counters(ByteReader values) {
  const std::uint64_t first = values.u64();  // A group's size, or a lone counter's value.
  if (reads(PERF_FORMAT_TOTAL_TIME_ENABLED)) add("...... time enabled {:016x}\n", values.u64());
  if (reads(PERF_FORMAT_TOTAL_TIME_RUNNING)) add("...... time running {:016x}\n", values.u64());
  const auto add_counter = [&](std::uint64_t value) {
    add("..... id {:016x}, value {:016x}", reads(PERF_FORMAT_ID) ? values.u64() : 0, value);
    if (reads(PERF_FORMAT_LOST)) add(", lost {}", values.u64());
    text_ += '\n';
  };
  if (!reads(PERF_FORMAT_GROUP)) return add_counter(first);
  add(".... group nr {}\n", first);
  for (std::uint64_t left = first; left != 0; --left) add_counter(values.u64());
}

}  // namespace

std::vector<std::string> dump_records(Input input,
                                      const std::function<void(std::string_view)>& write,
                                      const Reader::Observer& add) {
  input.in_stored_order = true;
  Reader reader(std::move(input), [&](const Reader& source, Record record, auto offset) {
    write(RecordDump(source, record, offset).text());
    if (add) add(source, record, offset);
  });
  while (!reader.next().empty()) {
  }
  return reader.warnings();
}

}  // namespace perfhost::dump
