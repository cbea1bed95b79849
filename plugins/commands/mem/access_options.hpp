#pragma once

#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

namespace perfhost::mem {

// The options that `mem record` and `mem report` share.
struct AccessOptions {
  bool loads = true;
  bool stores = true;
  bool physical_addresses = false;
  bool page_sizes = false;

  void declare(Options& options) {
    options.on_value("type,t", "KIND[,...]", "load, store, or both (default)",
                     [this](std::string_view list) { choose(split_list(list)); });
    options.flag("phys-data,p", physical_addresses, "Add the physical addresses of data");
    options.flag("data-page-size", page_sizes, "Add the size of the data's page");
  }

 private:
  void choose(const std::vector<std::string>& kinds) {
    if (kinds.empty()) throw Error("expected load, store or both");
    loads = stores = false;
    for (const auto& kind : kinds) {
      if (kind != "load" && kind != "store")
        throw Error(unknown_name_message("kind of access", kind, {"load", "store"}));
      (kind == "load" ? loads : stores) = true;
    }
  }
};

}  // namespace perfhost::mem
