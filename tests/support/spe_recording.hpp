// Recordings with a trace by Arm's SPE, laid out as perf writes them. They share no code with the
// product.
#pragma once

#include <map>
#include <optional>

#include "support/custom_recording.hpp"

namespace perfhost::test {

// What the CPU says of one sampled operation.
struct SpeOperation {
  enum Kind : std::uint8_t { other, load, store, branch };
  enum Event : std::uint16_t {
    retired = 2,
    l1d_access = 4,
    l1d_miss = 8,
    tlb_access = 0x10,
    tlb_miss = 0x20,
    mispredicted = 0x80,
    llc_access = 0x100,
    llc_miss = 0x200,
    remote = 0x400
  };

  Kind kind = load;
  std::uint64_t ip = 0x401000;
  std::uint64_t address = 0;  // Of the data, or the branch's target.
  std::uint64_t physical_address = 0;
  std::uint64_t latency = 10;
  std::uint64_t events = retired;
  std::optional<std::uint64_t> source;
  std::optional<std::uint64_t> context;
  std::optional<std::uint64_t> ticks;

  static std::string packet(std::uint8_t header, std::uint64_t payload) {
    return static_cast<char>(header) +
           CustomRecording::words({payload}).substr(0, std::size_t{1} << (header >> 4 & 3));
  }
  // Non-secure, at the kernel's level or a program's.
  static std::uint64_t code(std::uint64_t ip) {
    return ip << 8 >> 8 | std::uint64_t{ip >> 63 != 0 ? 0xc0U : 0x80U} << 56;
  }

  std::string bytes() const {
    auto all = packet(0xb0, code(ip));
    if (context) all += packet(0x65, *context);
    all += packet(0x99, latency / 2) + packet(0x98, latency) + packet(0x52, events);
    if (kind == other) all += packet(0x48, 0);
    if (kind == branch) all += packet(0x4a, 1) + packet(0xb1, code(address));
    if (kind == load || kind == store) {
      all += packet(0x49, kind == store ? 1 : 0) + packet(0xb2, address) + packet(0x9a, 1);
      if (physical_address != 0) all += packet(0xb3, physical_address | std::uint64_t{1} << 63);
      if (source) all += packet(0x43, *source);
    }
    return all + (ticks ? packet(0x71, *ticks) : "\1");
  }
};

class SpeRecording {
 public:
  static constexpr std::uint64_t neoverse_n1 = 0x413fd0c1;
  static constexpr std::uint64_t pmu_type = 9;
  static constexpr std::int32_t pid = 100;

  struct Format {
    std::uint64_t midr = neoverse_n1;
    bool is_per_cpu = true;  // And then with times.
    bool has_physical_addresses = true;
    std::vector<std::uint64_t> midr_by_cpu;  // Any make the info record of the second version.
  };

  // A tick is 40 ns, and the first is at 1 s.
  static std::uint64_t time_of(std::uint64_t ticks) { return 1'000'000'000 + 40 * ticks; }

  // Process 100 is "app", with its code at 0x400000 and its data at 0x600000. Thread 101 is
  // "worker".
  explicit SpeRecording(Format format) : format_(std::move(format)) {
    record(79, 0, words({20, 40 << 20, time_of(0), 0, 0, 1}));
    record(70, 0, words({4}) + info());
    const std::uint64_t ids = pair(pid, pid);
    note(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, start, words({ids}) + padded("app"));
    note(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, start,
         words({ids, 0x400000, 0x100000, 0}) + padded("/app"));
    note(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_DATA, start,
         words({ids, 0x600000, 0x100000, 0}) + padded("/table"));
    note(PERF_RECORD_FORK, 0, start, words({ids, pair(101, pid), time_of(0)}));
    note(PERF_RECORD_COMM, 0, start, words({pair(pid, 101)}) + padded("worker"));
  }

  void switch_threads(std::int32_t cpu, std::uint64_t ticks, std::int32_t from, std::int32_t to) {
    note(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, {from, cpu, ticks},
         words({pair(pid, to)}));
    note(PERF_RECORD_SWITCH_CPU_WIDE, 0, {to, cpu, ticks}, words({pair(pid, from)}));
  }
  void flag_buffer(std::uint64_t flags) { note(PERF_RECORD_AUX, 0, start, words({0, 0, flags})); }

  // The next bytes of a CPU's trace, or a thread's. A snapshot says where it starts.
  void add_trace(std::int32_t owner, std::string bytes, std::optional<std::uint64_t> from = {}) {
    auto& [index, offset] = rings_.try_emplace(owner, rings_.size(), 0).first->second;
    const std::uint64_t first = from.value_or(offset);
    offset = first + bytes.size();
    bytes.append(-bytes.size() % 8, '\0');
    buffers_.push_back(data_.size());
    record(71, 0,
           words({bytes.size(), first, 0, pair(index, format_.is_per_cpu ? -1 : owner),
                  pair(format_.is_per_cpu ? owner : -1, 0)}));
    data_ += bytes;
  }

  std::string file() const {
    constexpr std::uint64_t entry = PERF_ATTR_SIZE_VER7 + 16;
    constexpr std::uint64_t ids = 104;
    constexpr std::uint64_t data = ids + 16 + 2 * entry;
    constexpr std::uint64_t feature_bits = 1 << 6 | 1 << 7 | 1 << 9 | 1 << 12 | 1 << 18;
    auto bytes = "PERFILE2" + words({ids, entry, ids + 16, 2 * entry, data, data_.size(), 0, 0,
                                     feature_bits, 0, 0, 0, 1, 2});
    auto names = words({pair(2, PERF_ATTR_SIZE_VER7)});
    for (const std::uint64_t event : {0, 1}) {
      bytes += attributes(event) + words({ids + 8 * event, 8});
      names += attributes(event) + words({1}).substr(0, 4) +
               counted(event == 0 ? "arm_spe_0//" : "dummy:u") + words({event + 1});
    }
    auto index = words({buffers_.size()});
    for (const std::size_t offset : buffers_) index += words({data + offset, 48});
    std::string midr = "0x";
    for (int shift = 60; shift >= 0; shift -= 4)
      midr += "0123456789abcdef"[format_.midr >> shift & 15];
    bytes += data_;
    const std::vector features = {counted("aarch64"), words({pair(8, 8)}), counted(midr), names,
                                  index};
    std::string contents;
    const std::uint64_t first = bytes.size() + 16 * features.size();
    for (const auto& feature : features) {
      bytes += words({first + contents.size(), feature.size()});
      contents += feature;
    }
    return bytes + contents;
  }

 private:
  struct Place {
    std::int32_t tid;
    std::int32_t cpu;
    std::uint64_t ticks;
  };
  static constexpr Place start{pid, 0, 1};

  static constexpr auto words = CustomRecording::words;
  static constexpr auto padded = CustomRecording::padded;
  static std::uint64_t pair(std::int64_t low, std::int64_t high) {
    return CustomRecording::pair(static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high));
  }
  static std::string counted(const std::string& text) {
    return words({padded(text).size()}).substr(0, 4) + padded(text);
  }

  std::string info() const {
    const auto& midrs = format_.midr_by_cpu;
    if (midrs.empty()) return words({pmu_type, format_.is_per_cpu});
    auto all = words({2, 4, pmu_type, midrs.size()});
    for (std::uint64_t cpu = 0; cpu < midrs.size(); ++cpu)
      all += words({0x1010101010101010, cpu, 3, midrs[cpu], pmu_type, 1024});
    return all;
  }

  std::string attributes(std::uint64_t event) const {
    perf_event_attr own{
        .type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER7, .config = PERF_COUNT_SW_DUMMY};
    own.sample_period = event == 0 ? 1024 : 1;
    own.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    if (format_.is_per_cpu) own.sample_type |= PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    own.read_format = PERF_FORMAT_ID;
    own.sample_id_all = 1;
    if (event == 0) {
      own.type = pmu_type;
      own.config = (format_.is_per_cpu ? 1 : 0) | (format_.has_physical_addresses ? 2 : 0);
      own.sample_type |= PERF_SAMPLE_DATA_SRC;
      if (format_.has_physical_addresses) own.sample_type |= PERF_SAMPLE_PHYS_ADDR;
    }
    return {reinterpret_cast<const char*>(&own), own.size};
  }

  void record(std::uint32_t type, std::uint16_t misc, const std::string& body) {
    data_ += words({CustomRecording::pair(type, misc | (8 + body.size()) << 16)}) + body;
  }
  void note(std::uint32_t type, std::uint16_t misc, Place place, const std::string& body) {
    const auto moment = format_.is_per_cpu ? words({time_of(place.ticks), pair(place.cpu, 0)}) : "";
    record(type, misc, body + words({pair(pid, place.tid)}) + moment + words({2}));
  }

  Format format_;
  std::string data_;
  std::vector<std::size_t> buffers_;
  std::map<std::int32_t, std::pair<std::int64_t, std::uint64_t>> rings_;  // Its index and its end.
};

}  // namespace perfhost::test
