#pragma once

#include "making/step_log.hpp"

namespace perfhost::test {

struct TraceFormat {
  static constexpr std::uint64_t cyc = 2;
  static constexpr std::uint64_t mtc = 0x200 | 3 << 14;
  static constexpr std::uint64_t tsc = 0x400;
  static constexpr std::uint64_t no_return_compression = 0x800;

  std::uint32_t kind = 1;  // 1 for PT, 2 for BTS.
  std::uint64_t config = 0;
  bool is_per_cpu = false;
  bool has_snapshots = false;
  std::uint64_t shift = 0;
  std::uint64_t multiplier = 1;
  std::uint64_t zero = 0;
  bool is_in_samples = false;
};

struct Place {
  std::int32_t tid = 100;  // Its process is the hundred below.
  std::int32_t cpu = -1;
  std::uint64_t time = 1;
};

// A recording with a hardware trace and a cpu-clock event, sharing no code with the product.
class TraceFile {
 public:
  explicit TraceFile(const TraceFormat& format = {});

  // The process's name and mappings.
  void start(Place place, const std::string& name, const std::vector<MappedFile>& files);
  void map_kernel(std::uint64_t start, std::uint64_t length);
  void start_thread(Place place);
  void start_tracing(Place place);
  void switch_to(Place place, bool is_out = false);
  void lose_data(Place place);
  void sample(Place place, std::uint64_t ip, std::string trace = {});
  // The next bytes of that thread's or CPU's trace. The time is in ticks here.
  void add_trace(Place place, std::string bytes);

  std::string file() const;
  std::string pipe() const;

 private:
  void note(std::uint32_t type, std::uint16_t misc, Place place, const std::string& body);
  std::string attributes(std::size_t event) const;
  std::string name_of(std::size_t event) const;

  TraceFormat format_;
  std::string data_;
  std::vector<std::size_t> buffers_;
  std::vector<std::pair<std::int32_t, std::uint64_t>> rings_;  // Each one's owner and offset.
};

}  // namespace perfhost::test
