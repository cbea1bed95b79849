#pragma once

#include <linux/perf_event.h>

#include <optional>

#include "abi/records.hpp"

namespace perfhost::kernel {

// The fields that stand at fixed places in a sample.
struct SampleHead {
  std::uint64_t ip;
  std::int32_t pid;  // -1 if not recorded, as are tid and cpu.
  std::int32_t tid;
  std::int32_t cpu;
  std::uint64_t time;
  std::uint64_t address;
  std::uint64_t period;
};

// Who made a record other than a sample, where and when.
struct Trailer {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  std::uint64_t time = 0;
  std::uint64_t id = 0;
};

struct CounterValue {
  std::uint64_t id;
  std::uint64_t value;
};

// The counters of PERF_SAMPLE_READ.
struct CounterValues {
  Words words;
  std::size_t stride = 1;
  std::size_t id_position = 0;  // 0 if they carry no ids.

  std::size_t size() const { return words.size() / stride; }
  CounterValue operator[](std::size_t index) const {
    return {words[index * stride + id_position], words[index * stride]};
  }
};

struct SampledRegisters {
  std::uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;
  Words values;  // One for each bit of the event's mask.
};

// The fields from the first of varying length on. They point into the record.
struct SampleTail {
  CounterValues counters;
  Words call_chain;
  std::string_view raw;
  Words branches;  // Three words each: from, to, flags.
  SampledRegisters user_registers;
  std::uint64_t user_stack_room = 0;
  std::string_view user_stack;  // The part of that which holds data.
  std::uint64_t weight = 0;
  std::uint64_t data_source = 0;
  std::uint64_t transaction = 0;
  SampledRegisters interrupt_registers;
  std::uint64_t physical_address = 0;
  std::uint64_t cgroup = 0;
  std::uint64_t data_page_size = 0;
  std::uint64_t code_page_size = 0;
  std::string_view aux;
};

// The flags of a branch, laid out as a little-endian machine does.
std::uint64_t branch_flags(std::uint64_t word, ByteOrder order);

// Where the fields of one event's records are, worked out once.
class SampleLayout {
 public:
  explicit SampleLayout(const perf_event_attr& attributes);

  // The size that a sample needs before `ip`, `time` and `head` may be called.
  std::size_t head_size() const { return head_size_; }
  bool has_tail() const { return tail_fields_ != 0; }

  std::uint64_t ip(Record sample) const { return field<std::uint64_t>(sample, ip_, 0); }
  std::uint64_t time(Record sample) const { return field<std::uint64_t>(sample, time_, 0); }

  std::uint64_t period(Record sample) const {
    return field<std::uint64_t>(sample, period_, fixed_period_);
  }
  // Equal for the samples of one thread.
  std::uint64_t pid_and_tid(Record sample) const { return field<std::uint64_t>(sample, pid_, 0); }
  [[gnu::always_inline]] SampleHead head(Record sample) const {
    return {ip(sample),
            field<std::int32_t>(sample, pid_, -1),
            field<std::int32_t>(sample, tid_, -1),
            field<std::int32_t>(sample, cpu_, -1),
            time(sample),
            field<std::uint64_t>(sample, address_, 0),
            period(sample)};
  }

  // Throws MalformedData.
  SampleTail tail(Record sample) const;

  // The commonest tail by far, and several times cheaper to read alone.
  bool tail_is_call_chain() const { return tail_fields_ == PERF_SAMPLE_CALLCHAIN; }
  Words lone_call_chain(Record sample) const {
    ByteReader reader({sample.data() + head_size_, sample.size() - head_size()}, sample.order());
    return reader.words(reader.u64());
  }

  // Throws MalformedData unless every field lies inside the sample.
  void validate(Record sample) const {
    if (sample.size() < head_size_) throw MalformedData("a sample is too short");
    if (tail_is_call_chain()) {
      lone_call_chain(sample);
    } else if (has_tail()) {
      tail(sample);
    }
  }

  // The same, as an answer.
  bool is_sound(Record sample) const {
    if (sample.size() < head_size_) return false;
    if (!tail_is_call_chain()) return !has_tail() || has_sound_tail(sample);
    const std::size_t words = (sample.size() - head_size()) / 8;
    return words != 0 && load<std::uint64_t>(sample.data() + head_size_, sample.order()) < words;
  }

  // Changes a sample of this machine, which has all three fields.
  void restamp(char* sample, std::uint64_t id, std::uint64_t time, std::uint64_t period) const {
    for (const auto& [offset, value] : {std::pair(id_, id), {time_, time}, {period_, period}}) {
      std::memcpy(sample + offset, &value, sizeof(value));
    }
  }

  // Other records end in a trailer that says which event made them, and when.
  std::size_t trailer_size() const { return trailer_size_; }
  std::uint64_t trailer_time(Record record) const;
  Trailer trailer(Record record) const;

  // The id in a sample or a trailer, if the layout has one and the record is long enough.
  std::optional<std::uint64_t> event_id(Record record) const;

 private:
  template <typename Integer>
  static Integer field(Record record, std::uint16_t offset, Integer if_absent) {
    return offset != 0 ? load<Integer>(record.data() + offset, record.order()) : if_absent;
  }

  bool has(std::uint64_t field) const { return (sample_type_ & field) != 0; }
  bool has_sound_tail(Record sample) const;
  CounterValues read_counters(ByteReader& reader) const;
  Words read_branches(ByteReader& reader) const;

  std::uint64_t sample_type_;
  std::uint64_t read_format_;
  std::uint64_t branch_sample_type_;
  std::uint64_t fixed_period_;
  std::size_t user_register_count_;
  std::size_t interrupt_register_count_;
  std::uint64_t tail_fields_;

  // Offsets from the start of a sample, or 0 for an absent field.
  std::uint16_t ip_ = 0, pid_ = 0, tid_ = 0, time_ = 0, address_ = 0, id_ = 0, cpu_ = 0;
  std::uint16_t period_ = 0, head_size_ = record_header_size;
  // Offsets back from the end of another record.
  std::uint16_t trailer_time_ = 0, trailer_id_ = 0, trailer_size_ = 0;
};

}  // namespace perfhost::kernel
