#include "embedded_host.hpp"

#include <dlfcn.h>

#include <utility>

#include "support/printable.hpp"

namespace perfhost::host {
namespace {

constexpr std::array<const char*, 2> command_line{"perfhost", nullptr};

std::filesystem::path bundled_folder() {
  Dl_info module{};
  dladdr(&command_line, &module);
  return std::filesystem::canonical(module.dli_fname).parent_path() / PERFHOST_PLUGINS_FROM_PACKAGE;
}

}  // namespace

EmbeddedHost::EmbeddedHost()
    : Dispatcher({.bundled_folder = bundled_folder()}, command_line.data()), table_(interface()) {
  table_.warn = [](void* dispatcher, const char* message) {
    auto& self = static_cast<EmbeddedHost&>(*static_cast<Dispatcher*>(dispatcher));
    const std::scoped_lock lock(self.mutex_);
    self.warnings_.push_back(printable_lines(message));
  };
}

std::vector<std::string> EmbeddedHost::take_warnings() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace perfhost::host
