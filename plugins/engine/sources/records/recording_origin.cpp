#include "engine/sources/records/recording_origin.hpp"

#include "engine/symbols/guest/guest_files.hpp"

namespace perfhost::profile {

using perfdata::Feature;

symbols::Origin origin_of(const Host& host, const perfdata::Reader& reader,
                          symbols::SearchPaths paths) {
  const auto& metadata = reader.metadata();
  symbols::add_guest_settings(host, paths);
  if (const auto folder = host.setting("buildid.dir")) paths.cache_folder = folder->value;
  return {metadata.feature_text(Feature::host_name),
          metadata.feature_text(Feature::os_release),
          metadata.feature_text(Feature::architecture),
          std::string(metadata.build_id_of(perfdata::kernel_name)),
          reader.input().modified,
          kernel::Machine::from_environment(),
          std::move(paths)};
}

}  // namespace perfhost::profile
