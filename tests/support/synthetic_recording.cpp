#include "support/synthetic_recording.hpp"

#include <linux/perf_event.h>
#include <zstd.h>

#include <algorithm>
#include <ctime>

namespace perfhost::test {
namespace {

constexpr std::uint64_t first_id = 100;

std::string padded(std::string text) { return text.append(8 - text.size() % 8, '\0'); }

}  // namespace

std::string SyntheticRecording::number(std::uint64_t value, std::size_t width) const {
  std::string bytes;
  for (; bytes.size() < width; value >>= 8) bytes += static_cast<char>(value);
  if (big_endian) std::ranges::reverse(bytes);
  return bytes;
}

std::string SyntheticRecording::counted(const std::string& text) const {
  return number(padded(text).size(), 4) + padded(text);
}

std::string SyntheticRecording::framed(std::uint32_t type, std::uint16_t misc,
                                       const std::string& body) const {
  return number(type, 4) + number(misc, 2) + number(8 + body.size(), 2) + body;
}

void SyntheticRecording::record(std::uint32_t type, std::uint16_t misc, std::string body) {
  body.resize((body.size() + 7) / 8 * 8);
  data_ += framed(type, misc, body);
}

// Thread, time, CPU and id.
std::string SyntheticRecording::trailer(std::uint64_t time) const {
  return number(0) + number(time) + number(0) + number(first_id);
}

void SyntheticRecording::name(std::uint64_t time, std::uint32_t pid, const std::string& name,
                              bool exec) {
  record(PERF_RECORD_COMM, exec ? PERF_RECORD_MISC_COMM_EXEC : 0,
         number(pid, 4) + number(pid, 4) + padded(name) + trailer(time));
}

void SyntheticRecording::fork(std::uint64_t time, std::uint32_t pid, std::uint32_t tid,
                              std::uint32_t parent) {
  record(PERF_RECORD_FORK, 0,
         number(pid, 4) + number(parent, 4) + number(tid, 4) + number(parent, 4) + number(time) +
             trailer(time));
}

void SyntheticRecording::exit(std::uint64_t time, std::uint32_t pid) {
  const auto ids = number(pid, 4) + number(1, 4);
  record(PERF_RECORD_EXIT, 0, ids + ids + number(time) + trailer(time));
}

void SyntheticRecording::map(std::uint64_t time, std::uint32_t pid, std::uint64_t start,
                             std::uint64_t length, const std::string& path, std::uint64_t offset) {
  record(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER,
         number(pid, 4) + number(pid, 4) + number(start) + number(length) + number(offset) +
             padded(path) + trailer(time));
}

void SyntheticRecording::map_kernel(std::uint64_t start, std::uint64_t length,
                                    const std::string& path) {
  record(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL,
         number(UINT32_MAX, 4) + number(0, 4) + number(start) + number(length) + number(start) +
             padded(path) + trailer(0));
}

void SyntheticRecording::function(std::uint64_t start, const std::string& name) {
  record(
      PERF_RECORD_KSYMBOL, 0,
      number(start) + number(0x100, 4) + number(1, 2) + number(0, 2) + padded(name) + trailer(0));
}

void SyntheticRecording::sample(const SyntheticSample& sample) {
  auto body = number(first_id + sample.event) + number(sample.ip) + number(sample.pid, 4) +
              number(sample.tid != 0 ? sample.tid : sample.pid, 4) + number(sample.time) +
              number(sample.cpu, 4) + number(0, 4) + number(sample.period);
  if (with_stacks) {
    body += number(2 + sample.callers.size()) +
            number(sample.in_kernel ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER) + number(sample.ip);
    for (const std::uint64_t caller : sample.callers) body += number(caller);
  }
  record(PERF_RECORD_SAMPLE, sample.in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
         body);
}

void SyntheticRecording::lost(std::uint64_t time, std::uint64_t count) {
  record(PERF_RECORD_LOST, 0, number(first_id) + number(count) + trailer(time));
}

void SyntheticRecording::text_feature(std::uint32_t number, const std::string& text) {
  feature(number, counted(text));
}

void SyntheticRecording::kernel_build_id(const std::string& bytes) {
  auto field = bytes;
  field.resize(24);
  feature(2, framed(0, PERF_RECORD_MISC_KERNEL,
                    number(UINT32_MAX, 4) + field + padded("[kernel.kallsyms]")));
}

void SyntheticRecording::compress(std::uint32_t type) {
  std::string packed(ZSTD_compressBound(data_.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), data_.data(), data_.size(), 1));
  data_.clear();
  for (std::size_t start = 0; start < packed.size(); start += 1001) {
    const auto piece = packed.substr(start, 1001);
    if (type == 81) {
      data_ += framed(type, 0, piece);
    } else {
      record(type, 0, number(piece.size()) + piece);
    }
  }
}

std::string SyntheticRecording::attributes() const {
  const std::uint64_t fields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                               PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
                               (with_stacks ? std::uint64_t{PERF_SAMPLE_CALLCHAIN} : 0);
  // The flags count from the other end on a big-endian machine. These are sample_id_all and
  // use_clockid.
  const auto flag = [&](int bit) { return std::uint64_t{1} << (big_endian ? 63 - bit : bit); };
  const std::uint64_t flags = flag(18) | (has_monotonic_clock ? flag(25) : 0);
  auto bytes = number(PERF_TYPE_SOFTWARE, 4) + number(attributes_size, 4) + number(0) + number(1) +
               number(fields) + number(0) + number(flags);
  bytes.resize(offsetof(perf_event_attr, clockid));
  bytes += number(has_monotonic_clock ? CLOCK_MONOTONIC : 0, 4);
  bytes.resize(attributes_size);
  return bytes;
}

std::map<std::uint32_t, std::string> SyntheticRecording::all_features() const {
  auto features = features_;
  auto& names = features[12] = number(event_names.size(), 4) + number(attributes_size, 4);
  for (std::size_t event = 0; event < event_names.size(); ++event) {
    names += attributes() + number(1, 4) + counted(event_names[event]) + number(first_id + event);
  }
  return features;
}

std::string SyntheticRecording::magic() const {
  return first_version ? "PERFFILE" : big_endian ? "2ELIFREP" : "PERFILE2";
}

std::size_t SyntheticRecording::data_offset() const {
  return 104 + event_names.size() * (8 + attributes_size + 16);
}

std::string SyntheticRecording::file() const {
  std::string ids;
  std::string entries;
  for (std::size_t event = 0; event < event_names.size(); ++event) {
    entries += attributes() + number(104 + ids.size()) + number(8);
    ids += number(first_id + event);
  }
  const auto features = all_features();
  std::vector<std::uint64_t> bits(4);
  std::string index;
  std::string contents;
  for (const auto& [bit, content] : features) {
    bits[bit / 64] |= std::uint64_t{1} << bit % 64;
    index += number(data_offset() + data_.size() + 16 * features.size() + contents.size()) +
             number(content.size());
    contents += content;
  }
  auto header = magic() + number(104) + number(attributes_size + 16) + number(104 + ids.size()) +
                number(entries.size()) + number(data_offset()) + number(data_.size()) + number(0) +
                number(0);
  for (const std::uint64_t word : bits) header += number(word);
  return header + ids + entries + data_ + index + contents;
}

std::string SyntheticRecording::pipe() const {
  auto bytes = magic() + number(16);
  for (std::size_t event = 0; event < event_names.size(); ++event) {
    bytes += framed(64, 0, attributes() + number(first_id + event));
  }
  for (const auto& [bit, content] : all_features()) bytes += framed(80, 0, number(bit) + content);
  return bytes + data_;
}

}  // namespace perfhost::test
