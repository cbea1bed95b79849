#pragma once

#include <mutex>
#include <perfhost/host.hpp>

#include "dispatcher.hpp"

namespace perfhost::host {

// A host inside another program. It finds plugins and settings as the executable does, but keeps
// its warnings for the caller.
class EmbeddedHost : private Dispatcher {
 public:
  EmbeddedHost();

  Host get() const { return Host(&table_); }
  std::vector<std::string> take_warnings();

 private:
  perfhost_host table_;
  std::mutex mutex_;
  std::vector<std::string> warnings_;
};

}  // namespace perfhost::host
