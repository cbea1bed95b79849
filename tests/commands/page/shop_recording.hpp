#pragma once

#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// browser/harness.mjs has these two as well.
constexpr auto awkward_function = R"(</script><img src=x onerror="hacked=1">'&amp;]]>)";
constexpr auto awkward_thread = R"(</script>"'<b>)";

// A sample a millisecond, in this order.
//
//   cpu-clock   app 1               main > parse > copy                 `copies`
//   cpu-clock   app 1               main > parse                        20
//   cpu-clock   app 1               main > walk > walk > walk > copy    30
//   cpu-clock   (awkward_thread) 2  main > (awkward_function)           10
//   task-clock  app 1               main > walk                          4
inline std::string shop_recording(int copies = 40) {
  enum : std::uint64_t {
    main = 0x1000,
    parse = 0x2000,
    copy = 0x3000,
    walk = 0x4000,
    odd = 0x5000
  };
  SyntheticRecording recording;
  recording.event_names = {"cpu-clock", "task-clock"};
  recording.with_stacks = true;
  recording.name(0, 1, "app");
  recording.name(0, 2, awkward_thread);
  recording.function(main, "main");
  recording.function(parse, "parse");
  recording.function(copy, "copy");
  recording.function(walk, "walk");
  recording.function(odd, awkward_function);
  std::uint64_t time = 5'000'000'000;
  const auto add = [&](int count, SyntheticSample sample) {
    sample.in_kernel = true;
    sample.period = 1'000'000;
    for (auto& caller : sample.callers) caller += 4;
    for (; count != 0; --count) {
      sample.time = time += 1'000'000;
      recording.sample(sample);
    }
  };
  add(copies, {.ip = copy, .callers = {parse, main}});
  add(20, {.ip = parse, .callers = {main}});
  add(30, {.ip = copy, .callers = {walk, walk, walk, main}});
  add(10, {.ip = odd, .pid = 2, .callers = {main}});
  add(4, {.ip = walk, .event = 1, .callers = {main}});
  return recording.file();
}

}  // namespace perfhost::test
