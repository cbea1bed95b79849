// The input of the plugin `write-windows` for a few hosts, with one spike.
#pragma once

#include <fmt/format.h>

#include <string>

namespace perfhost::test {

constexpr long fleet_start = 1'773'478'800;  // 2026-03-14T09:00:00Z

// For ten minutes, the service "api" has 10 samples a minute on each of web1, web2 and web3, and
// "db" has 5 on web1. Its build is 41 for five minutes, and then 42, which parses twice as long. In
// the minute 09:07, web2 has 100 more in `compress`.
inline std::string small_fleet() {
  std::string lines;
  for (long minute = 0; minute < 10; ++minute) {
    const auto add = [&](const std::string& labels, long samples, const char* stack) {
      lines += fmt::format("{} {} {} {}\n", fleet_start + 60 * minute, labels, samples, stack);
    };
    for (const std::string host : {"web1", "web2", "web3"}) {
      const bool is_new = minute >= 5;
      const auto labels = fmt::format("host={},service=api,process=server,build={},region={}", host,
                                      is_new ? 42 : 41, host == "web3" ? "us" : "eu");
      add(labels, is_new ? 8 : 4, "main;serve;parse");
      add(labels, is_new ? 2 : 6, "main;serve;reply;copy*");
      if (host == "web2" && minute == 7) add(labels, 100, "main;serve;compress");
    }
    add("host=web1,service=db,process=postgres,cpu=arm", 5, "main;scan");
  }
  return lines;
}

// Stores the lines of the file "windows". A server must have the store's tables already.
inline std::string write_windows(const std::string& store) {
  const bool is_file = store.find("://") == std::string::npos;
  return (is_file ? "perfhost store create -q '" + store + "' && " : "") +
         "perfhost --plugin $BUILD/tests/write-windows.so write-windows '" + store + "' <windows";
}

}  // namespace perfhost::test
