#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace perfhost::test {

struct SyntheticSample {
  std::uint64_t time = 0;
  std::uint64_t ip = 0;
  std::uint32_t pid = 1;
  std::uint32_t tid = 0;  // 0 for the same as pid.
  std::uint64_t period = 1;
  std::uint32_t cpu = 0;
  std::size_t event = 0;
  bool in_kernel = false;
  std::vector<std::uint64_t> callers;
};

// Writes perf.data bytes from the format's description, sharing no code with the product.
class SyntheticRecording {
 public:
  // Set these before adding records.
  std::vector<std::string> event_names = {"cpu-clock"};
  bool big_endian = false;
  bool first_version = false;
  bool with_stacks = false;
  bool has_monotonic_clock = false;
  std::uint32_t attributes_size = 128;

  void name(std::uint64_t time, std::uint32_t pid, const std::string& name, bool exec = false);
  void fork(std::uint64_t time, std::uint32_t pid, std::uint32_t tid, std::uint32_t parent);
  void exit(std::uint64_t time, std::uint32_t pid);
  void map(std::uint64_t time, std::uint32_t pid, std::uint64_t start, std::uint64_t length,
           const std::string& path, std::uint64_t offset = 0);
  void map_kernel(std::uint64_t start, std::uint64_t length, const std::string& path);
  // A function in the kernel that needs no file to be named.
  void function(std::uint64_t start, const std::string& name);
  void sample(const SyntheticSample& sample);
  void lost(std::uint64_t time, std::uint64_t count);
  void end_round() { record(68, 0, ""); }
  void record(std::uint32_t type, std::uint16_t misc, std::string body);

  void feature(std::uint32_t number, const std::string& content) { features_[number] = content; }
  void text_feature(std::uint32_t number, const std::string& text);
  void kernel_build_id(const std::string& bytes);

  // Replaces the records so far with zstd records of type 81 or 83 that cut through them.
  void compress(std::uint32_t type);

  std::size_t data_size() const { return data_.size(); }
  std::size_t data_offset() const;
  std::string file() const;
  std::string pipe() const;

 private:
  std::string number(std::uint64_t value, std::size_t width = 8) const;
  std::string counted(const std::string& text) const;
  std::string trailer(std::uint64_t time) const;
  std::string attributes() const;
  std::map<std::uint32_t, std::string> all_features() const;
  std::string framed(std::uint32_t type, std::uint16_t misc, const std::string& body) const;
  std::string magic() const;

  std::string data_;
  std::map<std::uint32_t, std::string> features_;
};

}  // namespace perfhost::test
