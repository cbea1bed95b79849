#pragma once

#include "support/synthetic_recording.hpp"
#include "terminal.hpp"

namespace perfhost::test {

// A recording whose arithmetic can be done by hand.
//
//  Event   Thread      CPU  Period  Stack
//  cycles  1 app       0    40      main > parse > copy
//          1 app       0    20      main > draw > copy
//          2 app       1    10      main > parse
//          20 helper   1    25      main > draw > copy
//          20 helper   1     5      a nameless place in lib.so
//  faults  1 app       0     7      main > draw
class SmallProfile : public OnTerminal {
 protected:
  static constexpr std::uint64_t in_main = 0x1010, in_parse = 0x2010, in_draw = 0x3010,
                                 in_copy = 0x4010, in_library = 0x70010;

  SmallProfile() {
    recording.with_stacks = true;
    recording.event_names = {"cycles", "faults"};
    recording.name(0, 1, "app");
    recording.name(0, 2, "app");
    recording.name(0, 20, "helper");
    recording.map(0, 20, 0x70000, 0x3000, "/nowhere/lib.so");
    recording.function(in_main - 0x10, "main");
    recording.function(in_parse - 0x10, "parse");
    recording.function(in_draw - 0x10, "draw");
    recording.function(in_copy - 0x10, "copy");
    add({.ip = in_copy, .period = 40, .callers = {in_parse, in_main}});
    add({.ip = in_copy, .period = 20, .callers = {in_draw, in_main}});
    add({.ip = in_parse, .pid = 2, .period = 10, .cpu = 1, .callers = {in_main}});
    add({.ip = in_copy, .pid = 20, .period = 25, .cpu = 1, .callers = {in_draw, in_main}});
    add({.ip = in_library, .pid = 20, .period = 5, .cpu = 1});
    add({.ip = in_draw, .period = 7, .event = 1, .callers = {in_main}});
  }

  void add(SyntheticSample sample) {
    sample.time = time += 1'000'000'000;
    sample.in_kernel = sample.ip != in_library;
    recording.sample(sample);
    write("perf.data", recording.file());
  }

  void browse(const std::string& options, int width = 100, int height = 30) {
    start("exec perfhost report " + options, width, height);
    see("? help");
  }

  SyntheticRecording recording;
  std::uint64_t time = 0;
};

}  // namespace perfhost::test
