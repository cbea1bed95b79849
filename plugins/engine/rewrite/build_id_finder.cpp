#include "engine/rewrite/build_id_finder.hpp"

#include <fmt/format.h>

#include "engine/symbols/elf/locator.hpp"

namespace perfhost::rewrite {
namespace {

std::string build_id_in(const symbols::LocatedFiles& files) {
  const auto elf = files.open_runtime();
  return elf ? elf->build_id() : "";
}

}  // namespace

std::string BuildIdFinder::find(kernel::Record record) const {
  using kernel::kernel_name;
  const auto mapping = kernel::MappingRecord::parse(record);
  const std::string path(mapping.path.starts_with(kernel_name) ? kernel_name : mapping.path);
  const auto& origin = context_.origin;
  if (const auto known = request_.known.find(path); known != request_.known.end())
    return known->second;
  if (!request_.of_sampled && !request_.of_all) return {};
  if (!mapping.build_id.empty()) return std::string(mapping.build_id);
  if (const auto listed = context_.metadata().build_id_of(path); !listed.empty())
    return std::string(listed);
  if (path == kernel_name && !origin.paths.kernel_image.empty())
    return build_id_in(symbols::locate_kernel_image(origin));
  if (record.mode() == PERF_RECORD_MISC_KERNEL && path.starts_with('[')) {
    if (origin.compare_kernel() != symbols::Origin::Verdict::same) return {};
    return path == kernel_name ? origin.here.kernel_build_id()
                               : origin.here.module_build_id(path.substr(1, path.size() - 2));
  }
  if (mapping.inode.checksum() != 0) return {};  // The recorder saw that it has none.
  const auto& events = context_.reader.events();
  const std::uint32_t event = events.event_of(record);
  const std::uint64_t time =
      event != perfdata::EventIndex::unknown ? events.layout(event).trailer_time(record) : 0;
  const auto mapped_by = [&] { return dates_.latest(time); };
  const auto files = symbols::locate({path, {}, mapping.inode, 0, mapped_by}, origin);
  if (!files.problem.empty())
    context_.host.warn(fmt::format("no build id for {}: {}", path, files.problem));
  return build_id_in(files);
}

}  // namespace perfhost::rewrite
