#include "engine/capture/sample/guests.hpp"

#include "engine/perfdata/encoder.hpp"
#include "engine/symbols/guest/guest_files.hpp"
#include "engine/symbols/kernel/kallsyms.hpp"

namespace perfhost::capture {

using symbols::Side;

void choose_sides(Side side, std::span<events::EventRequest> events) {
  for (auto& event : events) {
    if (side == Side::unsaid || std::exchange(event.names_side, true)) continue;
    event.attributes.exclude_host = side == Side::guest;
    event.attributes.exclude_guest = side == Side::host;
    // Precise samples go to a buffer at an address that only the host has.
    if (side != Side::host) event.highest_precision = false;
  }
}

GuestKernels describe_guest_kernels(const symbols::SearchPaths& paths) {
  GuestKernels kernels;
  for (const auto& [pid, files] : symbols::find_guests(paths)) {
    const auto add = [&kernels, guest = pid](const std::string& path, std::uint64_t start,
                                             std::uint64_t length, std::uint64_t offset) {
      kernels.mappings.push_back(kernel::MappingRecord{
          .pid = guest, .start = start, .length = length, .file_offset = offset, .path = path}
                                     .mmap_body());
    };
    const auto name = symbols::guest_kernel_name(pid);
    const std::uint64_t text =
        symbols::Kallsyms(kernel::open_regular_file(files.kernel_symbols)).address_of("_text");
    add(name + "_text", text, UINT64_MAX - text, text);
    for (const auto& module : files.modules) {
      if (module.start != 0) add("[" + module.name + "]", module.start, module.size, 0);
    }
    auto build_id =
        files.root.empty()
            ? ""
            : kernel::Machine{.sys_root = files.root + "/sys"}.kernel_build_id().substr(0, 20);
    if (build_id.empty()) continue;
    const auto length = static_cast<char>(build_id.size());
    build_id.resize(24);
    build_id[20] = length;
    kernels.build_ids += perfdata::Encoder(kernel::ByteOrder::native)
                             .i32(pid)
                             .append(build_id)
                             .text(name)
                             .record(perfdata::build_id_record,
                                     PERF_RECORD_MISC_GUEST_KERNEL | perfdata::build_id_has_size);
  }
  return kernels;
}

}  // namespace perfhost::capture
