// Traces that lie in samples, as `record --aux-sample` makes them.
#include "traced.hpp"

namespace perfhost::test {
namespace {

using SampledTrace = Traced;

TEST_F(SampledTrace, WhatSamplesShareComesOnce) {
  PtWriter writer;
  writer.sync_period = 64;
  writer.add_turn(steps);
  const auto trace = writer.bytes();
  TraceFile file({.is_in_samples = true});
  file.start({}, "traced", log.files);
  file.sample({.time = 10}, steps[0].ip, trace.substr(0, trace.size() / 16 * 8));
  file.sample({.time = 20}, steps[0].ip);
  file.sample({.time = 30}, steps[0].ip, trace.substr(trace.size() / 4));
  for (const auto& bytes : {file.pipe(), file.file()}) {
    write("perf.data", bytes);
    EXPECT_TRUE(same_lines(script(std::string(branch_view) + " | grep '=>'"), branches_of(steps)));
    EXPECT_EQ(script("-F event | grep cpu-clock").size(), 3);
  }
}

TEST_F(SampledTrace, EachIsOfItsSamplesThread) {
  TraceFile file({.is_in_samples = true});
  file.start({}, "traced", log.files);
  file.start_thread({.tid = 101, .time = 2});
  Lines expected;
  for (const std::int32_t tid : {100, 101}) {
    const auto part = steps.subspan(tid == 100 ? 0 : 500, 300);
    PtWriter writer;
    writer.add_turn(part);
    file.sample({.tid = tid, .time = 10U + tid}, part.back().ip, "older" + writer.bytes());
    for (const auto& ip : instructions_of(part))
      expected.push_back(std::to_string(tid) + " instructions:u: " + ip);
  }
  write("perf.data", file.file());
  const std::string view = "--itrace=i1i -F tid,event,ip | grep instructions";
  EXPECT_TRUE(same_lines(script(view), expected));
  expect_as_perf("script " + view);
}

TEST_F(SampledTrace, SwitchesTellTheThreadsInACpusTrace) {
  TraceFile file(
      {.config = TraceFormat::tsc, .is_per_cpu = true, .zero = 5000, .is_in_samples = true});
  file.start({.cpu = 1}, "traced", log.files);
  file.start_thread({.tid = 101, .cpu = 1, .time = 2});
  PtWriter writer;
  for (const std::int32_t tid : {100, 101}) {
    writer.ticks = 1000ULL * tid;
    file.switch_to({tid, 1, 5000 + writer.ticks - 10});
    writer.add_turn(steps.first(200));
    file.switch_to({tid, 1, 5000 + writer.ticks + 500}, true);
  }
  file.sample({101, 1, 5000 + writer.ticks + 100}, steps[0].ip, writer.bytes());
  write("perf.data", file.file());
  EXPECT_THAT(script("--itrace=i1i -F tid,cpu,event | uniq -c"),
              ElementsAre("200 100 [001] instructions:u:", "200 101 [001] instructions:u:",
                          "1 101 [001] cpu-clock:u:"));
}

}  // namespace
}  // namespace perfhost::test
