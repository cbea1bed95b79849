#include "abi/records.hpp"

#include <sys/mman.h>

#include <algorithm>

namespace perfhost::kernel {
namespace {

ByteWriter mapping_start(const MappingRecord& mapping) {
  ByteWriter body;
  body.i32(mapping.pid).i32(mapping.tid);
  body.u64(mapping.start).u64(mapping.length).u64(mapping.file_offset);
  return body;
}

}  // namespace

std::string make_record(std::uint32_t type, std::uint16_t misc, std::string_view body) {
  const std::size_t padding = (8 - body.size() % 8) % 8;
  const std::size_t size = record_header_size + body.size() + padding;
  if (size > largest_record_size) throw std::length_error("a record cannot pass 64 KiB");
  ByteWriter record;
  record.u32(type).u16(misc).u16(static_cast<std::uint16_t>(size)).append(body).zeros(padding);
  return record.bytes();
}

MappingRecord MappingRecord::parse(Record record) {
  auto body = record.body();
  MappingRecord mapping{body.i32(), body.i32(), body.u64(), body.u64(), body.u64()};
  if (record.type() == PERF_RECORD_MMAP2) {
    if ((record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
      const auto length = static_cast<unsigned char>(body.bytes(4).front());
      mapping.build_id = body.bytes(20).substr(0, length);
    } else {
      mapping.device_major = body.u32();
      mapping.device_minor = body.u32();
      mapping.inode = {body.u64(), body.u64()};
    }
    mapping.protection = body.u32();
    mapping.flags = body.u32();
  } else {
    const bool is_data = (record.misc() & PERF_RECORD_MISC_MMAP_DATA) != 0;
    mapping.protection = is_data ? PROT_READ : PROT_READ | PROT_EXEC;
  }
  mapping.path = body.trailing_text();
  return mapping;
}

std::string MappingRecord::mmap_body() const { return mapping_start(*this).text(path).bytes(); }

std::string MappingRecord::mmap2_body() const {
  auto body = mapping_start(*this);
  body.u32(device_major).u32(device_minor).u64(inode.number).u64(inode.generation);
  return body.u32(protection).u32(flags).text(path).bytes();
}

NameRecord NameRecord::parse(Record record) {
  auto body = record.body();
  return {body.i32(), body.i32(), body.trailing_text()};
}

std::string NameRecord::body() const { return ByteWriter().i32(pid).i32(tid).text(name).bytes(); }

TaskRecord TaskRecord::parse(Record record) {
  auto body = record.body();
  return {body.i32(), body.i32(), body.i32(), body.i32()};
}

KernelSymbolRecord KernelSymbolRecord::parse(Record record) {
  auto body = record.body();
  KernelSymbolRecord symbol{body.u64(), body.u32()};
  body.u16();  // What generated the code.
  symbol.removed = (body.u16() & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0;
  symbol.name = body.trailing_text();
  return symbol;
}

std::string KernelSymbolRecord::body(perf_record_ksymbol_type type) const {
  ByteWriter body;
  body.u64(start).u32(length).u16(static_cast<std::uint16_t>(type));
  return body.u16(removed ? PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER : 0).text(name).bytes();
}

CgroupRecord CgroupRecord::parse(Record record) {
  auto body = record.body();
  return {body.u64(), body.trailing_text()};
}

NamespacesRecord NamespacesRecord::parse(Record record) {
  auto body = record.body();
  return {body.i32(), body.i32(), body.words(body.u64(), 2)};
}

std::uint64_t lost_count(Record record) {
  auto body = record.body();
  if (record.type() == PERF_RECORD_LOST) body.u64();  // The event's id.
  return body.u64();
}

void validate_record(Record record) {
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      MappingRecord::parse(record);
      break;
    case PERF_RECORD_COMM:
      NameRecord::parse(record);
      break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
      TaskRecord::parse(record);
      break;
    case PERF_RECORD_KSYMBOL:
      KernelSymbolRecord::parse(record);
      break;
    case PERF_RECORD_CGROUP:
      CgroupRecord::parse(record);
      break;
    case PERF_RECORD_NAMESPACES:
      NamespacesRecord::parse(record);
      break;
    default:
      break;
  }
}

}  // namespace perfhost::kernel
