#include "capture/file_holding.hpp"

#include <sys/mman.h>

namespace perfhost::capture {
namespace {

// It takes the place of the device and the inode.
void add_build_id(char* record, std::string_view build_id) {
  constexpr std::size_t offset = kernel::record_header_size + 32;
  const auto field = kernel::ByteWriter()
                         .object(static_cast<std::uint8_t>(build_id.size()))
                         .zeros(3)
                         .append(build_id)
                         .zeros(20 - build_id.size())
                         .bytes();
  field.copy(record + offset, field.size());
  const std::uint16_t misc =
      kernel::Record(record, kernel::ByteOrder::native).misc() | PERF_RECORD_MISC_MMAP_BUILD_ID;
  std::memcpy(record + offsetof(perf_event_header, misc), &misc, sizeof(misc));
}

}  // namespace

void hold_mapped_files(symbols::HeldFiles& held, std::string& records, bool adds_build_ids) {
  for (std::size_t offset = 0; offset < records.size();) {
    const kernel::Record record(&records[offset], kernel::ByteOrder::native);
    if (record.type() == PERF_RECORD_MMAP2 && record.mode() == PERF_RECORD_MISC_USER) {
      const auto mapping = kernel::MappingRecord::parse(record);
      const auto build_id = (mapping.protection & PROT_EXEC) != 0 ? held.hold(mapping) : "";
      if (adds_build_ids && mapping.build_id.empty() && !build_id.empty()) {
        add_build_id(&records[offset], build_id);
      }
    }
    offset += record.size();
  }
  held.hold_perf_maps();
}

}  // namespace perfhost::capture
