#pragma once

#include <map>
#include <perfhost/host.hpp>

#include "engine/probes/program.hpp"

namespace perfhost {

// A program by its path, a module by its name, or with neither the kernel.
struct ProbeTarget {
  std::string path;
  std::string module;

  auto operator<=>(const ProbeTarget&) const = default;
};

// What leads from here to the file that a process, perhaps in a container, knows by that path.
std::string path_from_process(int pid, const std::string& path);

// Opens each program once.
class Programs {
 public:
  // If `is_for_this_kernel`, an image of another build is refused.
  Programs(const Host& host, symbols::SearchPaths paths, bool is_for_this_kernel);

  probes::Program& open(const ProbeTarget& target);

 private:
  symbols::Origin origin_;
  probes::Demangle demangle_;
  std::map<ProbeTarget, probes::Program> programs_;
};

}  // namespace perfhost
