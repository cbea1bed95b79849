#pragma once

#include <perfhost/host.hpp>

namespace perfhost::frontend {

// The same host, but it shows no warnings.
class QuietHost {
 public:
  explicit QuietHost(const Host& host) : table_(received(host.get())) {
    table_.warn = [](void* /*self*/, const char* /*message*/) {};
  }
  QuietHost(const QuietHost&) = delete;
  QuietHost& operator=(const QuietHost&) = delete;

  Host get() const { return Host(&table_); }

 private:
  perfhost_host table_;
};

}  // namespace perfhost::frontend
