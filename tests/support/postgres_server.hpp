#pragma once

#include <unistd.h>

#include <functional>

#include "support/sandbox.hpp"

namespace perfhost::test {

// A server for the user "tester". It listens on a socket in ./server, and nowhere else.
class PostgresServer {
 public:
  // The function runs a command in the sandbox, and gives its output.
  explicit PostgresServer(std::function<std::string(const std::string&)> output_of)
      : output_of_(std::move(output_of)) {
    const auto found = content_lines(output_of_("ls /usr/lib/postgresql/*/bin/initdb || true"));
    if (found.empty()) return;
    // The server refuses to run as root.
    tools_ = (geteuid() == 0 ? "setpriv --reuid 65534 --regid 65534 --clear-groups " : "") +
             std::filesystem::path(found.back()).parent_path().string();
    output_of_("chmod 711 . && mkdir -m 777 server");
    output_of_(tools_ + "/initdb -D server/data -U tester -A trust -E UTF8 --no-sync");
    output_of_(tools_ + "/pg_ctl -D server/data -l server/log -w start " +
               R"(-o "-F -c listen_addresses='' -p 5432 -k $PWD/server")");
  }
  PostgresServer(const PostgresServer&) = delete;
  PostgresServer& operator=(const PostgresServer&) = delete;
  ~PostgresServer() {
    if (is_running()) output_of_(tools_ + "/pg_ctl -D server/data -m immediate -w stop");
  }

  bool is_running() const { return !tools_.empty(); }  // Not if PostgreSQL is not installed.

 private:
  std::function<std::string(const std::string&)> output_of_;
  std::string tools_;
};

}  // namespace perfhost::test
