#pragma once

#include "support/custom_recording.hpp"

namespace perfhost::test {

// Data sources as the kernel's drivers and perf's Arm decoder give them.
namespace source {
constexpr std::uint64_t load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
constexpr std::uint64_t l1 = load | PERF_MEM_S(LVL, L1) | PERF_MEM_S(SNOOP, NONE);
constexpr std::uint64_t local_hitm = load | PERF_MEM_S(LVL, L3) | PERF_MEM_S(SNOOP, HITM);
constexpr std::uint64_t remote_hitm = load | PERF_MEM_S(LVL, REM_CCE1) | PERF_MEM_S(SNOOP, HITM);
constexpr std::uint64_t local_peer = load | PERF_MEM_S(LVL, L2) | PERF_MEM_S(SNOOPX, PEER);
constexpr std::uint64_t remote_peer = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, REM_CCE1) |
                                      PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(SNOOPX, PEER);
constexpr std::uint64_t store = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, HIT);
}  // namespace source

// Loads and stores on a machine whose CPUs 0 and 1, and first 128 MiB, are node 0. The rest is
// node 1.
class AccessRecording : public CustomRecording {
 public:
  static constexpr std::uint64_t text = 0xffffffff81000000;
  static constexpr std::uint64_t in_produce = text + 0x110;
  static constexpr std::uint64_t in_consume = text + 0x210;
  static constexpr std::uint64_t in_main = text + 0x310;
  static constexpr std::uint64_t head = text + 0x5000;  // `tail` is 8 bytes on, and `lock` 64.
  static constexpr auto kallsyms =
      "ffffffff81000000 T _text\nffffffff81000100 T produce\nffffffff81000200 T consume\n"
      "ffffffff81000300 T main\nffffffff81000400 T a_function_whose_name_is_much_too_long_to_show\n"
      "ffffffff81005000 D head\nffffffff81005008 D tail\nffffffff81005040 D lock\n"
      "ffffffff81005080 D rest\n";

  struct Access {
    std::uint64_t source;
    std::uint64_t address;
    std::uint64_t ip = in_consume;
    std::uint32_t cpu = 0;
    std::uint64_t cycles = 0;
    std::uint32_t pid = 5;
    std::uint32_t tid = 0;  // 0 for the same as pid.
    std::uint64_t physical = 0;
  };

  explicit AccessRecording(bool with_stacks = false, const std::string& machine = "x86_64")
      : with_stacks_(with_stacks) {
    event("accesses", {.sample_period = 1,
                       .sample_type = PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT |
                                      PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR |
                                      (with_stacks ? std::uint64_t{PERF_SAMPLE_CALLCHAIN} : 0)});
    architecture(machine);
    feature(7, words({pair(4, 4)}));
    feature(14, half(2) + node(0, "0-1") + node(1, "2-3"));
    feature(22, words({1, 128 << 20, 2, 0, 64, 64, 1, 1, 64, 64, ~std::uint64_t{1}}));
    record(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
           words({UINT32_MAX, text, 0x1000, text}) + padded("[kernel.kallsyms]_text") + trailer(0));
  }

  void map(std::uint32_t pid, std::uint64_t start, const std::string& path) {
    record(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA,
           words({pair(pid, pid), start, 0x1000, 0}) + padded(path) + trailer(pid));
  }

  void add(int count, const Access& access) {
    const auto stack = with_stacks_ ? words({3, PERF_CONTEXT_KERNEL, access.ip, in_main}) : "";
    for (; count > 0; --count) {
      record(PERF_RECORD_SAMPLE,
             access.ip >= text ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
             words({100, access.ip, pair(access.pid, access.tid != 0 ? access.tid : access.pid),
                    ++time_, access.address, access.cpu}) +
                 stack + words({access.cycles, access.source, access.physical}));
    }
  }

  // `head` and `tail` share a line by accident, and `lock` is shared on purpose.
  void add_queue() {
    add(6, {source::local_hitm, head, in_consume, 1, 100, 5, 6, 0x5000});
    add(2, {source::remote_hitm, head, in_consume, 2, 300, 5, 7, 0x5000});
    add(4, {source::l1, head, in_consume, 1, 5, 5, 6, 0x5000});
    add(9, {source::store, head + 8, in_produce, 0, 0, 5, 5, 0x8005008});
    add(1, {source::l1, head + 16, in_produce, 0, 5, 5, 5, 0x5010});
    add(2, {source::remote_hitm | PERF_MEM_S(LOCK, LOCKED), head + 64, text + 0x410, 3, 400});
    add(7, {source::store, head + 128, in_produce});
  }

 private:
  static std::string half(std::uint64_t value) { return words({value}).substr(0, 4); }
  static std::string node(std::uint64_t number, const std::string& cpus) {
    return half(number) + words({0, 0}) + half(padded(cpus).size()) + padded(cpus);
  }
  std::string trailer(std::uint32_t pid) { return words({pair(pid, pid), ++time_, 0, 100}); }

  bool with_stacks_;
  std::uint64_t time_ = 0;
};

}  // namespace perfhost::test
