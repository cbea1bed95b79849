#pragma once

#include <linux/perf_event.h>

#include <cstring>

#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {

// A recording of an interpreter, as `--call-graph auto` writes it. No file of it is on this
// machine.
class ScriptedRecording : public SyntheticRecording {
 public:
  using Chain = std::vector<std::uint64_t>;
  static constexpr std::uint64_t user = PERF_CONTEXT_USER;
  static constexpr std::uint64_t kernel = PERF_CONTEXT_KERNEL;
  static constexpr std::uint64_t system_call = 0x1000;
  static constexpr std::uint64_t interpreter = 0x10010;
  static constexpr std::uint64_t library = 0x20010;

  ScriptedRecording() {
    with_stacks = true;
    name(0, 1, "app");
    map(0, 1, 0x10000, 0x1000, "/opt/interp");
    map(0, 1, 0x20000, 0x1000, "/opt/libz.so");
    function(system_call, "sys_read");
  }

  std::uint64_t made_up(const std::string& text) {
    function(next_address_ += 0x100, text);
    return next_address_;
  }

  std::uint64_t frame(const std::string& function, const std::string& path, int line,
                      const std::string& unwinder = "python") {
    return made_up(function + '\0' + unwinder + '\0' + path + '\0' + std::to_string(line));
  }

  void samples(int count, const Chain& chain) {
    const bool is_in_kernel = chain.front() == kernel;
    const std::uint64_t ip = chain.at(chain.at(1) == user ? 2 : 1);
    for (; count != 0; --count) {
      // The event's id, the address, the thread, the time, the CPU and the period.
      Chain words = {100, ip, 0x1'0000'0001, time_ += 1000, 0, 1, chain.size()};
      words.insert(words.end(), chain.begin(), chain.end());
      std::string body(words.size() * sizeof(ip), '\0');
      std::memcpy(body.data(), words.data(), body.size());
      record(PERF_RECORD_SAMPLE, is_in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
             body);
    }
  }

  // Samples in the interpreter, while it runs these frames, the innermost first.
  void run(int count, const Chain& frames) {
    Chain chain = {user, user, interpreter, kernel};
    chain.insert(chain.end(), frames.begin(), frames.end());
    samples(count, chain);
  }

 private:
  std::uint64_t next_address_ = 0xffffffffffe81000;
  std::uint64_t time_ = 1000;
};

}  // namespace perfhost::test
