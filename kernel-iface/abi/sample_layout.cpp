#include "abi/sample_layout.hpp"

#include <algorithm>
#include <bit>

namespace perfhost::kernel {
namespace {

constexpr std::uint64_t head_fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                      PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                                      PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;

// PERF_SAMPLE_BRANCH_COUNTERS, which headers before Linux 6.8 lack.
constexpr std::uint64_t branch_counters = 1U << 19;

std::size_t bits_in(std::uint64_t mask) { return static_cast<std::size_t>(std::popcount(mask)); }

SampledRegisters read_registers(ByteReader& reader, std::uint64_t abi, std::size_t count) {
  return {abi, reader.words(abi != PERF_SAMPLE_REGS_ABI_NONE ? count : 0)};
}

std::string_view read_stack(ByteReader& reader, std::uint64_t size) {
  const auto copy = reader.bytes(size);
  return size != 0 ? copy.substr(0, reader.u64()) : copy;
}

}  // namespace

std::uint64_t branch_flags(std::uint64_t word, ByteOrder order) {
  if ((order == ByteOrder::native) == (std::endian::native == std::endian::little)) return word;
  // A big-endian compiler fills the word with the same fields from the top.
  std::uint64_t flags = 0;
  int position = 0;
  for (const int width : {1, 1, 1, 1, 16, 4, 2, 4, 3}) {
    flags |= (word << position) >> (64 - width) << position;
    position += width;
  }
  return flags;
}

SampleLayout::SampleLayout(const perf_event_attr& attributes)
    : sample_type_(attributes.sample_type),
      read_format_(attributes.read_format),
      branch_sample_type_(attributes.branch_sample_type),
      fixed_period_(std::max<std::uint64_t>(attributes.sample_period, 1)),
      user_register_count_(bits_in(attributes.sample_regs_user)),
      interrupt_register_count_(bits_in(attributes.sample_regs_intr)),
      tail_fields_(sample_type_ & ~head_fields) {
  const auto place = [this](std::uint64_t field) -> std::uint16_t {
    if (!has(field)) return 0;
    head_size_ += 8;
    return head_size_ - 8;
  };
  const auto identifier = place(PERF_SAMPLE_IDENTIFIER);
  ip_ = place(PERF_SAMPLE_IP);
  pid_ = place(PERF_SAMPLE_TID);
  tid_ = pid_ != 0 ? pid_ + 4 : 0;
  time_ = place(PERF_SAMPLE_TIME);
  address_ = place(PERF_SAMPLE_ADDR);
  id_ = place(PERF_SAMPLE_ID);
  place(PERF_SAMPLE_STREAM_ID);
  cpu_ = place(PERF_SAMPLE_CPU);
  period_ = place(PERF_SAMPLE_PERIOD);
  if (identifier != 0) id_ = identifier;

  if (attributes.sample_id_all == 0) return;
  const auto place_from_end = [this](std::uint64_t field) -> std::uint16_t {
    return has(field) ? trailer_size_ += 8 : 0;
  };
  const auto trailer_identifier = place_from_end(PERF_SAMPLE_IDENTIFIER);
  place_from_end(PERF_SAMPLE_CPU);
  place_from_end(PERF_SAMPLE_STREAM_ID);
  trailer_id_ = place_from_end(PERF_SAMPLE_ID);
  trailer_time_ = place_from_end(PERF_SAMPLE_TIME);
  place_from_end(PERF_SAMPLE_TID);
  if (trailer_identifier != 0) trailer_id_ = trailer_identifier;
}

std::uint64_t SampleLayout::trailer_time(Record record) const {
  if (trailer_time_ == 0 || record.size() < record_header_size + trailer_size_) return 0;
  return load<std::uint64_t>(record.data() + record.size() - trailer_time_, record.order());
}

Trailer SampleLayout::trailer(Record record) const {
  Trailer trailer;
  if (trailer_size_ == 0 || record.size() < record_header_size + trailer_size_) return trailer;
  ByteReader reader({record.data() + record.size() - trailer_size_, trailer_size_}, record.order());
  if (has(PERF_SAMPLE_TID)) trailer = {reader.i32(), reader.i32()};
  if (has(PERF_SAMPLE_TIME)) trailer.time = reader.u64();
  reader.words(bits_in(sample_type_ & (PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
  if (has(PERF_SAMPLE_CPU)) trailer.cpu = reader.i32();
  trailer.id = event_id(record).value_or(0);
  return trailer;
}

std::optional<std::uint64_t> SampleLayout::event_id(Record record) const {
  if (record.type() == PERF_RECORD_SAMPLE) {
    if (id_ == 0 || record.size() < id_ + 8) return std::nullopt;
    return load<std::uint64_t>(record.data() + id_, record.order());
  }
  if (trailer_id_ == 0 || record.size() < record_header_size + trailer_id_) return std::nullopt;
  return load<std::uint64_t>(record.data() + record.size() - trailer_id_, record.order());
}

CounterValues SampleLayout::read_counters(ByteReader& reader) const {
  const std::size_t times =
      bits_in(read_format_ & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  const std::size_t stride = 1 + bits_in(read_format_ & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
  const bool has_id = (read_format_ & PERF_FORMAT_ID) != 0;
  if ((read_format_ & PERF_FORMAT_GROUP) == 0) {
    return {reader.words(stride + times), stride + times, has_id ? 1 + times : 0};
  }
  const std::uint64_t count = reader.u64();
  reader.words(times);
  return {reader.words(count, stride), stride, has_id ? 1U : 0U};
}

Words SampleLayout::read_branches(ByteReader& reader) const {
  const std::uint64_t count = reader.u64();
  if ((branch_sample_type_ & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) reader.u64();
  const auto branches = reader.words(count, 3);
  if ((branch_sample_type_ & branch_counters) != 0) reader.words(count);
  return branches;
}

bool SampleLayout::has_sound_tail(Record sample) const try {
  tail(sample);
  return true;
} catch (const MalformedData&) {
  return false;
}

[[gnu::flatten]] SampleTail SampleLayout::tail(Record sample) const {
  ByteReader reader({sample.data(), sample.size()}, sample.order());
  reader.bytes(head_size_);
  const auto word_if = [&](std::uint64_t field) { return has(field) ? reader.u64() : 0; };
  std::uint64_t room = 0;
  // The fields are read in the order written here.
  return {.counters = has(PERF_SAMPLE_READ) ? read_counters(reader) : CounterValues(),
          .call_chain = reader.words(word_if(PERF_SAMPLE_CALLCHAIN)),
          .raw = reader.bytes(has(PERF_SAMPLE_RAW) ? reader.u32() : 0),
          .branches = has(PERF_SAMPLE_BRANCH_STACK) ? read_branches(reader) : Words(),
          .user_registers =
              read_registers(reader, word_if(PERF_SAMPLE_REGS_USER), user_register_count_),
          .user_stack_room = room = word_if(PERF_SAMPLE_STACK_USER),
          .user_stack = read_stack(reader, room),
          .weight = word_if(PERF_SAMPLE_WEIGHT_TYPE),
          .data_source = word_if(PERF_SAMPLE_DATA_SRC),
          .transaction = word_if(PERF_SAMPLE_TRANSACTION),
          .interrupt_registers =
              read_registers(reader, word_if(PERF_SAMPLE_REGS_INTR), interrupt_register_count_),
          .physical_address = word_if(PERF_SAMPLE_PHYS_ADDR),
          .cgroup = word_if(PERF_SAMPLE_CGROUP),
          .data_page_size = word_if(PERF_SAMPLE_DATA_PAGE_SIZE),
          .code_page_size = word_if(PERF_SAMPLE_CODE_PAGE_SIZE),
          .aux = reader.bytes(word_if(PERF_SAMPLE_AUX))};
}

}  // namespace perfhost::kernel
