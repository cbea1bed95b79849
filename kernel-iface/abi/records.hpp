// The kernel's records, other than samples.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "abi/bytes.hpp"

namespace perfhost::kernel {

constexpr std::size_t record_header_size = sizeof(perf_event_header);
constexpr std::size_t largest_record_size = UINT16_MAX;

// A view of one record, whose header at least must be present.
class Record {
 public:
  Record(const char* bytes, ByteOrder order) : bytes_(bytes), order_(order) {}

  std::uint32_t type() const { return load<std::uint32_t>(bytes_, order_); }
  std::uint16_t misc() const { return load<std::uint16_t>(bytes_ + 4, order_); }
  std::uint16_t size() const { return load<std::uint16_t>(bytes_ + 6, order_); }
  std::uint8_t mode() const { return misc() & PERF_RECORD_MISC_CPUMODE_MASK; }

  const char* data() const { return bytes_; }
  ByteOrder order() const { return order_; }
  ByteReader body() const {
    return {{bytes_ + record_header_size, size() - record_header_size}, order_};
  }

 private:
  const char* bytes_;
  ByteOrder order_;
};

// For whole records of this machine.
void for_each_record(std::string_view records, const auto& visit) {
  while (!records.empty()) {
    const Record record(records.data(), ByteOrder::native);
    records.remove_prefix(record.size());
    visit(record);
  }
}

// Puts a header before the body, and pads it to a multiple of eight bytes.
std::string make_record(std::uint32_t type, std::uint16_t misc, std::string_view body);

// Tells a file from another that later took its path. Zero means unknown.
struct Inode {
  std::uint64_t number = 0;
  // The kernel's has 32 bits. In the rest, our recorder gives a file without a build id a checksum.
  std::uint64_t generation = 0;

  std::uint32_t own_generation() const { return static_cast<std::uint32_t>(generation); }
  std::uint32_t checksum() const { return static_cast<std::uint32_t>(generation >> 32); }
  auto operator<=>(const Inode&) const = default;
};

// The path of the kernel's own mapping starts with this.
constexpr std::string_view kernel_name = "[kernel.kallsyms]";

// MMAP and MMAP2.
struct MappingRecord {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::uint64_t file_offset = 0;
  std::uint32_t device_major = 0;
  std::uint32_t device_minor = 0;
  Inode inode;
  std::string_view build_id;
  std::uint32_t protection = 0;
  std::uint32_t flags = 0;
  std::string_view path;

  static MappingRecord parse(Record record);
  std::string mmap_body() const;
  std::string mmap2_body() const;
};

// COMM.
struct NameRecord {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::string_view name;

  static NameRecord parse(Record record);
  std::string body() const;
};

// FORK and EXIT.
struct TaskRecord {
  std::int32_t pid = 0;
  std::int32_t parent_pid = 0;
  std::int32_t tid = 0;
  std::int32_t parent_tid = 0;

  static TaskRecord parse(Record record);
};

// KSYMBOL: code that the kernel generated, such as a BPF program.
struct KernelSymbolRecord {
  std::uint64_t start = 0;
  std::uint32_t length = 0;
  bool removed = false;
  std::string_view name;

  static KernelSymbolRecord parse(Record record);
  std::string body(perf_record_ksymbol_type type) const;
};

// CGROUP.
struct CgroupRecord {
  std::uint64_t id = 0;
  std::string_view path;

  static CgroupRecord parse(Record record);
};

// NAMESPACES.
struct NamespacesRecord {
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  Words links;  // A device and an inode for each, in the order of NET_NS_INDEX and its fellows.

  static NamespacesRecord parse(Record record);
};

// The count in a LOST or LOST_SAMPLES record.
std::uint64_t lost_count(Record record);

// Throws MalformedData if the record is of one of the kinds above and would not parse.
void validate_record(Record record);

}  // namespace perfhost::kernel
