// For measuring: writes a PT recording in which a stepped run repeats.
//
//   long-trace PROGRAM INSTRUCTIONS >perf.data
#include <iostream>

#include "making/pt_writer.hpp"
#include "making/trace_file.hpp"

int main(int count, char** arguments) try {
  using namespace perfhost::test;
  const auto log = count == 3 ? StepLog::of(arguments[1], "plain") : StepLog();
  if (log.steps.empty()) throw std::runtime_error("usage: long-trace PROGRAM INSTRUCTIONS");
  PtWriter writer;
  writer.sync_period = 16 << 10;
  writer.writes_mtc = true;
  writer.ticks = 1000;
  writer.ticks_per_step = 1;
  for (std::uint64_t done = 0; done < std::stoull(arguments[2]); done += log.steps.size()) {
    writer.add_turn(log.steps);
  }
  TraceFile file({.config = TraceFormat::tsc | TraceFormat::mtc});
  file.start({}, "traced", log.files);
  constexpr std::size_t buffer_size = 2 << 20;
  for (std::size_t done = 0; done < writer.bytes().size(); done += buffer_size) {
    file.add_trace({.time = writer.ticks}, writer.bytes().substr(done, buffer_size));
  }
  std::cout << file.file();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
