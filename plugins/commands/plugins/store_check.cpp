#include "store_check.hpp"

#include <perfhost/store.hpp>

namespace perfhost::plugins {

void check_store(const Host& host, const std::string& name, const perfhost_store& store) {
  const auto prefix = name + "://";
  if (scheme_of(prefix) != name)
    throw Error("its name is no scheme, of small letters, digits, + and -");
  if (store.open == nullptr || store.close == nullptr || store.create == nullptr ||
      store.write == nullptr || store.read == nullptr || store.list == nullptr ||
      store.status == nullptr || store.set_retention == nullptr || store.prune == nullptr)
    throw Error("it lacks a required function");

  // Refusing these is right, and a crash is not.
  for (const auto& location : {prefix, prefix + "someone:swordfish@"}) {
    auto access = sized<perfhost_store_access>();
    access.location = location.c_str();
    access.host = host.get();
    void* state = nullptr;
    const auto status = store.open(&access, &state);
    if (status.code == 0) {
      store.close(state);
    } else if (status.message != nullptr &&
               std::string_view(status.message).find("swordfish") != std::string_view::npos) {
      throw Error("its message shows the password in a location");
    }
  }
}

}  // namespace perfhost::plugins
