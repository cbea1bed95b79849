#include "locks.hpp"

#include <fmt/format.h>

namespace perfhost::lock {

std::string Lock::name() const {
  if (variable.empty()) return fmt::format("{:#x}", address);
  return offset == 0 ? variable : fmt::format("{}+{:#x}", variable, offset);
}

const Lock& Locks::find(const Profile& profile, const Sample& sample, std::uint64_t address,
                        Scope scope) {
  const auto location = profile.locate(sample.thread, sample.time, address);
  const auto symbol = profile.symbol(location.symbol);
  const std::int32_t pid = scope == Scope::kernel ? 0 : profile.thread(sample.thread).pid;
  // An exec or a dlopen can put another variable at the same address.
  Key key{pid, address, symbol.unknown ? 0 : location.id};
  if (scope == Scope::processes && symbol.unknown) {
    // Shared memory without a name is handed on by fork, and so keeps its address.
    const auto file = profile.file(location.file);
    if (file.path.starts_with("/dev/zero")) {
      key = {-1, address, 0};
    } else if (file.kind != PERFHOST_FILE_UNKNOWN) {
      key = {-1, 0, location.id};
    }
  }
  auto& known = by_key_[key];
  if (known == nullptr) {
    known = &locks_.emplace_back(Lock{scope, pid, address,
                                      std::string(symbol.unknown ? "" : symbol.name),
                                      symbol.unknown ? 0 : location.address - symbol.start});
  }
  return *known;
}

}  // namespace perfhost::lock
