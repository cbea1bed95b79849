#include "engine/dump/record_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/mman.h>

#include <array>
#include <bit>
#include <span>

#include "engine/dump/value_text.hpp"
#include "engine/perfdata/format.hpp"
#include "support/printable.hpp"

namespace perfhost::dump {

using namespace perfdata;

namespace {

using kernel::ByteReader;
using kernel::Record;

std::span<const unsigned char> as_numbers(std::string_view bytes) {
  return {reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()};
}

std::string describe_mapping(Record record) {
  const auto mapping = kernel::MappingRecord::parse(record);
  const auto place =
      fmt::format(" {}/{}: [{}({}) @ {}", mapping.pid, mapping.tid, hexadecimal(mapping.start),
                  hexadecimal(mapping.length), hexadecimal(mapping.file_offset));
  const auto path = printable(mapping.path);
  const auto may = [&](std::uint32_t right) { return (mapping.protection & right) != 0; };
  if (record.type() == PERF_RECORD_MMAP) {
    return fmt::format("{}]: {} {}", place, may(PROT_EXEC) ? 'x' : 'r', path);
  }
  const auto identity =
      (record.misc() & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0
          ? fmt::format("<{:02x}>", fmt::join(as_numbers(mapping.build_id), ""))
          : fmt::format("{:02x}:{:02x} {} {}", mapping.device_major, mapping.device_minor,
                        mapping.inode.number, mapping.inode.generation);
  return fmt::format("{} {}]: {}{}{}{} {}", place, identity, may(PROT_READ) ? 'r' : '-',
                     may(PROT_WRITE) ? 'w' : '-', may(PROT_EXEC) ? 'x' : '-',
                     (mapping.flags & MAP_SHARED) != 0 ? 's' : 'p', path);
}

std::string describe_switch(Record record) {
  const bool is_out = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  const bool is_forced = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
  auto text = fmt::format(" {:11}", !is_out ? "IN" : is_forced ? "OUT preempt" : "OUT");
  if (record.type() == PERF_RECORD_SWITCH) return text;
  auto body = record.body();
  const std::int32_t pid = body.i32();
  return fmt::format("{}  {} pid/tid: {:5}/{:<5}", text, is_out ? "next" : "prev", pid, body.i32());
}

std::string describe_namespaces(Record record) {
  constexpr std::array kinds = {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"};
  const auto [pid, tid, links] = kernel::NamespacesRecord::parse(record);
  auto text = fmt::format(" {}/{} - nr_namespaces: {}\n\t\t[", pid, tid, links.size() / 2);
  for (std::size_t index = 0; index < links.size() / 2; ++index) {
    if (index != 0) text += index % 4 == 0 ? ", \n\t\t " : ", ";
    text += fmt::format("{}/{}: {}/{}", index, index < kinds.size() ? kinds[index] : "UNKNOWN",
                        links[2 * index], hexadecimal(links[2 * index + 1]));
  }
  return text + ']';
}

std::string describe_text_poke(ByteReader body) {
  const std::uint64_t address = body.u64();
  const std::uint16_t old_length = body.u16();
  const std::uint16_t new_length = body.u16();
  auto text = fmt::format(" {:x}  old len {} new len {}", address, old_length, new_length);
  const auto add_bytes = [&](std::string_view label, std::string_view bytes) {
    for (std::size_t start = 0; start < bytes.size(); start += 16) {
      text += fmt::format("\n{:>15} bytes: {:02x}", label,
                          fmt::join(as_numbers(bytes.substr(start, 16)), " "));
    }
  };
  add_bytes("Old", body.bytes(old_length));
  add_bytes("New", body.bytes(new_length));
  return text;
}

std::string describe_aux(const kernel::Words& fields) {
  const auto mark = [&](std::uint64_t flag, const char* letter) {
    return (fields[2] & flag) != 0 ? letter : "";
  };
  return fmt::format(" offset: {} size: {} flags: {} [{}{}{}]", hexadecimal(fields[0]),
                     hexadecimal(fields[1]), hexadecimal(fields[2]),
                     mark(PERF_AUX_FLAG_TRUNCATED, "T"), mark(PERF_AUX_FLAG_OVERWRITE, "O"),
                     mark(PERF_AUX_FLAG_PARTIAL, "P"));
}

// Fields are read inside braces, where C++ fixes their order.
template <typename... Fields>
std::string with_fields(fmt::format_string<const Fields&...> layout,
                        const std::tuple<Fields...>& fields) {
  return std::apply([&](const auto&... each) { return fmt::format(layout, each...); }, fields);
}

std::string describe_kernel_record(Record record) {
  auto body = record.body();
  switch (record.type()) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
      return describe_mapping(record);
    case PERF_RECORD_COMM: {
      const auto [pid, tid, name] = kernel::NameRecord::parse(record);
      const bool is_exec = (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0;
      return fmt::format("{}: {}:{}/{}", is_exec ? " exec" : "", printable(name), pid, tid);
    }
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT: {
      const auto task = kernel::TaskRecord::parse(record);
      return fmt::format("({}:{}):({}:{})", task.pid, task.tid, task.parent_pid, task.parent_tid);
    }
    case PERF_RECORD_LOST:
      return fmt::format(" lost {}", kernel::lost_count(record));
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
      return describe_switch(record);
    case PERF_RECORD_NAMESPACES:
      return describe_namespaces(record);
    case PERF_RECORD_CGROUP:
      return with_fields(" cgroup: {} {}", std::tuple{body.u64(), printable(body.trailing_text())});
    case PERF_RECORD_KSYMBOL:
      return with_fields(" addr {:x} len {} type {} flags {:#x} name {}",
                         std::tuple{body.u64(), body.u32(), body.u16(), body.u16(),
                                    printable(body.trailing_text())});
    case PERF_RECORD_BPF_EVENT:
      return with_fields(" type {}, flags {}, id {}",
                         std::tuple{body.u16(), body.u16(), body.u32()});
    case PERF_RECORD_TEXT_POKE:
      return describe_text_poke(body);
    case PERF_RECORD_AUX:
      return describe_aux(body.words(3));
    case PERF_RECORD_ITRACE_START:
      return with_fields(" pid: {} tid: {}", std::tuple{body.u32(), body.u32()});
    case PERF_RECORD_AUX_OUTPUT_HW_ID:
      return " hw_id: " + hexadecimal(body.u64());
    default:
      return {};
  }
}

// A list, a mask or a range.
std::string describe_cpu_map(ByteReader body) {
  std::vector<int> cpus;
  const std::uint16_t form = body.u16();
  const std::uint16_t count = body.u16();
  if (form == 0) {
    while (cpus.size() < count) cpus.push_back(static_cast<std::int16_t>(body.u16()));
  } else if (form == 1) {
    const int width = body.u16() == 4 ? 32 : 64;
    if (width == 64) body.u32();
    for (int word = 0; word < count; ++word) {
      for (std::uint64_t bits = width == 64 ? body.u64() : body.u32(); bits != 0;
           bits &= bits - 1) {
        cpus.push_back(word * width + std::countr_zero(bits));
      }
    }
  } else {
    const int first = body.u16();
    for (int cpu = first, last = body.u16(); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return ranges_text(cpus);
}

std::string describe_threads(ByteReader body) {
  const auto entries = body.words(body.u64(), 3);  // An id and a name.
  std::vector<std::int32_t> ids;
  for (std::size_t word = 0; word < entries.size(); word += 3) {
    ids.push_back(static_cast<std::int32_t>(entries[word]));
  }
  return fmt::format(" nr: {0} thread{1}: {2}", ids.size(), ids.size() > 1 ? "s" : "",
                     fmt::join(ids, ", "));
}

std::string describe_id_index(ByteReader body) {
  const auto entries = body.words(body.u64(), 4);
  auto text = fmt::format(" nr: {}", entries.size() / 4);
  for (std::size_t word = 0; word < entries.size(); word += 4) {
    text += fmt::format("\n ... id: {}  idx: {}  cpu: {}  tid: {}", entries[word],
                        entries[word + 1], static_cast<std::int64_t>(entries[word + 2]),
                        static_cast<std::int64_t>(entries[word + 3]));
  }
  return text;
}

std::string describe_event_update(ByteReader body) {
  const std::uint64_t what = body.u64();
  const auto start = fmt::format("\n... id:    {}\n... ", body.u64());
  switch (what) {
    case event_update_unit:
      return fmt::format("{}unit:  {}", start, printable(body.trailing_text()));
    case event_update_scale:
      return fmt::format("{}scale: {:f}", start, std::bit_cast<double>(body.u64()));
    case event_update_name:
      return fmt::format("{}name:  {}", start, printable(body.trailing_text()));
    case event_update_cpus:
      return start + describe_cpu_map(body);
    default:
      return start + "unknown type";
  }
}

std::string describe_tool_record(Record record) {
  auto body = record.body();
  switch (record.type()) {
    case id_index_record:
      return describe_id_index(body);
    case auxtrace_info_record:
      return fmt::format(" type: {}", body.u32());
    case auxtrace_record:
      return with_fields(" size: {}  offset: {}  ref: {}  idx: {}  tid: {}  cpu: {}",
                         std::tuple{hexadecimal(body.u64()), hexadecimal(body.u64()),
                                    hexadecimal(body.u64()), body.u32(), body.i32(), body.i32()});
    case thread_map_record:
      return describe_threads(body);
    case cpu_map_record:
      return ": " + describe_cpu_map(body);
    case stat_record:
      return with_fields(
          "\n... id {}, cpu {}, thread {}\n... value {}, enabled {}, running {}",
          std::tuple{body.u64(), body.i32(), body.i32(), body.u64(), body.u64(), body.u64()});
    case stat_round_record:
      return with_fields("\n... time {1}, type {0}",
                         std::tuple{body.u64() == 0 ? "INTERVAL" : "FINAL", body.u64()});
    case event_update_record:
      return describe_event_update(body);
    case time_conversion_record:
      return with_fields("\n... Time Shift      {}\n... Time Muliplier  {}\n... Time Zero       {}",
                         std::tuple{body.u64(), body.u64(), body.u64()});
    default:
      return {};
  }
}

}  // namespace

std::string describe_record(Record record) {
  const auto name = record_type_name(record.type());
  std::string details;
  try {
    details = record.type() < first_tool_record ? describe_kernel_record(record)
                                                : describe_tool_record(record);
  } catch (const kernel::MalformedData& error) {
    // The reader checks only the records that samples depend on.
    details = fmt::format(": {}", error.what());
  }
  return fmt::format("PERF_RECORD_{}{}\n", name.empty() ? "UNKNOWN" : name, details);
}

}  // namespace perfhost::dump
