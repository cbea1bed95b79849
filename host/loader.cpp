#include "loader.hpp"

#include <dlfcn.h>

#include <boost/dll/shared_library.hpp>
#include <perfhost/plugin.hpp>

namespace perfhost::host {

namespace {

boost::dll::shared_library open_library(const std::string& path) {
  namespace mode = boost::dll::load_mode;
  // Plugins may leave threads and exit handlers behind, so none is ever unloaded.
  const auto keep_loaded = static_cast<mode::type>(RTLD_NODELETE);
  try {
    return boost::dll::shared_library(path, mode::rtld_now | mode::rtld_local | keep_loaded);
  } catch (const std::system_error& error) {
    // Only this overload keeps the loader's message, between Boost's words and a made-up errno.
    const std::string text = error.what();
    const std::string_view lead = "message: ";
    const auto start = text.find(lead);
    if (start == std::string::npos) throw;
    throw Error(text.substr(0, text.rfind(')')).substr(start + lead.size()));
  }
}

}  // namespace

const void* load_function_table(const std::string& path, std::uint32_t index) {
  const auto library = open_library(path);
  if (!library.has("perfhost_plugin")) throw Error("it does not export perfhost_plugin");
  const void* table = library.get<decltype(perfhost_plugin)>("perfhost_plugin")(index);
  if (table == nullptr) throw Error("its manifest names a provider that it does not have");
  return table;
}

}  // namespace perfhost::host
