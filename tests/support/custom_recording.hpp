#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <string>
#include <vector>

namespace perfhost::test {

// A recording in the pipe format whose events have any attributes, and whose samples any fields.
// It is for little-endian machines.
class CustomRecording {
 public:
  static std::string words(const std::vector<std::uint64_t>& values) {
    return {reinterpret_cast<const char*>(values.data()), 8 * values.size()};
  }
  static std::string padded(std::string text) { return text.append(8 - text.size() % 8, '\0'); }
  static constexpr std::uint64_t pair(std::uint64_t low, std::uint64_t high) {
    return low | high << 32;
  }

  // Events count from 0, and their ids from 100. The fields are added to IDENTIFIER, IP, TID and
  // TIME.
  void event(const std::string& name, perf_event_attr attributes) {
    attributes.size = sizeof(attributes);
    attributes.sample_id_all = 1;
    attributes.sample_type |=
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
    const std::uint64_t id = first_id + event_count_++;
    record(
        64, 0,
        std::string(reinterpret_cast<const char*>(&attributes), sizeof(attributes)) + words({id}));
    record(78, 0, words({2, id}) + padded(name));
  }

  void feature(std::uint64_t number, const std::string& content) {
    record(80, 0, words({number}) + content);
  }
  void architecture(const std::string& name) {
    feature(6, words({padded(name).size()}).substr(0, 4) + padded(name));
  }

  // In user mode, by thread 5.
  void sample(std::uint64_t event, std::uint64_t time, std::uint64_t ip,
              const std::string& more = "") {
    record(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER,
           words({first_id + event, ip, pair(5, 5), time}) + more);
  }

  // A record of the kernel's, with a trailer from thread 5 and event 0.
  void note(std::uint32_t type, std::uint16_t misc, std::uint64_t time, const std::string& body) {
    record(type, misc, body + words({pair(5, 5), time, first_id}));
  }

  void record(std::uint32_t type, std::uint16_t misc, std::string body) {
    body.resize((body.size() + 7) / 8 * 8);
    bytes_ += words({pair(type, misc | (8 + body.size()) << 16)}) + body;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  static constexpr std::uint64_t first_id = 100;

  std::string bytes_ = "PERFILE2" + words({16});
  std::uint64_t event_count_ = 0;
};

}  // namespace perfhost::test
