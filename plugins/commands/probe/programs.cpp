#include "programs.hpp"

#include "engine/symbols/demangle.hpp"

namespace perfhost {

Programs::Programs(const Host& host, symbols::SearchPaths paths, bool is_for_this_kernel)
    : origin_{.here = kernel::Machine::from_environment(), .paths = std::move(paths)},
      demangle_([demangler = std::make_shared<symbols::Demangler>(host)](std::string_view name) {
        return demangler->demangle(name);
      }) {
  if (const auto folder = host.setting("buildid.dir")) origin_.paths.cache_folder = folder->value;
  origin_.release = origin_.here.release();
  if (is_for_this_kernel || origin_.paths.kernel_image.empty()) {
    origin_.kernel_build_id = origin_.here.kernel_build_id();
  }
}

probes::Program& Programs::open(const ProbeTarget& target) {
  if (const auto known = programs_.find(target); known != programs_.end()) return known->second;
  auto program = target.path.empty()
                     ? probes::Program::open_kernel(target.module, origin_, demangle_)
                     : probes::Program::open(target.path, origin_, demangle_);
  return programs_.emplace(target, std::move(program)).first->second;
}

}  // namespace perfhost
