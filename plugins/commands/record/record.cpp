#include "frontend/workflows/record.hpp"

#include <perfhost/command.hpp>

namespace perfhost {

namespace {

struct Record {
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost record --call-graph auto -- ./server\n"
      "perfhost record -F 99 -a -g --duration 30s";
  static constexpr bool is_everyday = true;

  void declare(Options& options) { declare_record(options, request); }
  int run(const Invocation& invocation) const { return record(invocation, request); }

  frontend::RecordRequest request;
};

}  // namespace

}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Record>(
    "record", "Sample a command, running processes or the system into perf.data"))
