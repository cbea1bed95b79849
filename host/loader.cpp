#include "loader.hpp"

#include <dlfcn.h>

#include <boost/dll/shared_library.hpp>
#include <perfhost/plugin.hpp>

namespace perfhost::host {

const void* load_function_table(const std::string& path, std::uint32_t index) {
  namespace mode = boost::dll::load_mode;
  // Plugins may leave threads and exit handlers behind, so none is ever unloaded.
  const auto keep_loaded = static_cast<mode::type>(RTLD_NODELETE);
  const boost::dll::shared_library library(path, mode::rtld_now | mode::rtld_local | keep_loaded);
  if (!library.has("perfhost_plugin")) throw Error("it does not export perfhost_plugin");
  const void* table = library.get<decltype(perfhost_plugin)>("perfhost_plugin")(index);
  if (table == nullptr) throw Error("its manifest names a provider that it does not have");
  return table;
}

}  // namespace perfhost::host
