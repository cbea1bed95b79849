// What the checks in browser/ look at, beside the shop. A count of samples is one of milliseconds.
#pragma once

#include "named_recording.hpp"

namespace perfhost::test {

inline std::string languages_recording() {
  const auto added = NamedRecording::added;
  NamedRecording recording;
  recording.name(0, 1, "app");
  recording.run(40, {"main", added("checksum", "python", "app.py", 2)});
  recording.run(25, {"main", added("handle", "java", "App.java", 2)});
  recording.run(20, {"main", added("render", "node", "app.js", 2)});
  recording.run(10, {"main", added("each", "lisp", "", 0)});
  recording.run(5, {"main", added("builtin", "python", "", 0)});
  return recording.file();
}

// Awkward names, a function of 0.9% that has two callers, and a library that calls back.
inline std::string names_recording() {
  const std::string rare = "(anonymous namespace)::rare";
  const std::string find = "std::map<long, std::allocator<long> >::find";
  const auto in_library = [](const std::string& name) {
    return NamedRecording::added(name, "library", "/" + std::string(200, 'd') + "/gone.c", 7);
  };
  const auto sort = in_library("sort");
  const auto merge = in_library("merge");
  NamedRecording recording;
  recording.name(0, 1, "app");
  recording.run(500, {"main", "load", find});
  recording.run(5, {"main", "load", rare, "hash"});
  recording.run(300, {"main", "save", sort, merge});
  recording.run(100, {"main", "save", sort, merge, "compare"});
  recording.run(3, {"main", "save", rare, "hash"});
  recording.run(1, {"main", "save", rare});
  recording.run(91, {"main", "a::" + std::string(300, 'n') + "::" + std::string(300, 'f')});
  return recording.file();
}

// 3,000 threads. The server's main thread has no samples, and its thread 1,234 has the most.
inline std::string crowd_recording() {
  NamedRecording recording;
  recording.name(0, 10, "server");
  for (std::uint32_t tid = 1000; tid < 3980; ++tid) {
    recording.fork(0, 10, tid, 10);
    recording.run(tid == 1234 ? 21 : 1, {"serve"}, 10, tid);
  }
  for (std::uint32_t pid = 100; pid < 119; ++pid) {
    recording.name(0, pid, "cc");
    recording.run(pid == 107 ? 4 : 2, {"compile"}, pid);
  }
  recording.name(0, 20, "db");
  recording.run(500, {"query"}, 20);
  return recording.file();
}

// As 1.0 wrote it. It starts with a wait. The scheduler also runs for a while, which is no wait.
inline std::string waits_recording() {
  NamedRecording recording;
  recording.name(0, 1, "app");
  recording.wait(200, {"main", "read", "schedule"});
  recording.run(95, {"main", "work"});
  recording.run(5, {"main", "work", "schedule"});
  recording.wait(100, {"main", "sleep", "schedule"});
  return recording.off_cpu_file();
}

// The app's 500 ms. The worker's `release`, which has no samples, ends the longest wait.
inline std::string wakers_recording() {
  const auto own = [](const std::string& name) { return NamedRecording::added(name, "python"); };
  const NamedRecording::Stack take = {own("main"), own("take"), "futex_wait", "schedule"};
  WallTimeRecording recording;
  recording.name(0, 1, "app");
  recording.name(0, 2, "worker");
  recording.name(0, 3, "stranger");
  recording.run(100, {own("main"), own("work")});
  recording.run(200, {own("serve"), own("fill")}, 2);
  recording.was_blocked(200, take, 2, {own("serve"), own("release"), "try_to_wake_up"});
  recording.idle(50);
  recording.was_runnable(50, take);
  recording.idle(100);
  recording.was_blocked(100, {own("main"), own("nap"), "do_nanosleep", "schedule"}, 3,
                        {"asm_sysvec_apic_timer_interrupt", "hrtimer_wakeup", "try_to_wake_up"});
  recording.idle(49);
  recording.was_blocked(49, take, 3, {"futex_wake", "try_to_wake_up"});
  // As long as a sample of the clock.
  recording.idle(1);
  recording.was_blocked(1, {own("main"), own("load"), "pipe_read", "schedule"});
  return recording.file();
}

// In all, 1,184 ms become 1,103.
inline std::string release_recording(bool is_later) {
  NamedRecording recording;
  recording.name(0, 1, "app");
  recording.run(is_later ? 298 : 84, {"main", "slower"});
  recording.run(is_later ? 0 : 300, {"main", "gone"});
  recording.run(is_later ? 805 : 800, {"main", "steady"});
  return recording.file();
}

}  // namespace perfhost::test
