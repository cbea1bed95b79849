#pragma once

#include "engine/sources/hardware-trace/decoder.hpp"

namespace perfhost::hardware_trace {

// An AUXTRACE record, or the trace in a sample.
struct Buffer {
  std::uint64_t size = 0;
  std::uint64_t offset = 0;  // In the trace of its ring buffer.
  std::uint64_t reference = 0;
  std::uint32_t ring = 0;
  std::int32_t tid = -1;
  std::int32_t cpu = -1;
  std::uint64_t position = 0;  // Of its data in the file.
  bool is_in_sample = false;

  // Throws MalformedData. The size is cut to what the file holds.
  static Buffer parse(kernel::Record record, std::uint64_t position, const perfdata::Input& input);
  std::string read(const perfdata::Input& input) const;
};

// A part of a stream that can be decoded by itself.
struct Piece {
  std::string bytes;  // With the start of the next piece.
  std::size_t length = 0;
  std::uint64_t offset = 0;
  std::uint64_t reference = 0;
  bool follows_gap = false;
};

// The trace of one CPU or thread, which is cut into pieces at sync points.
class Stream {
 public:
  Stream(const Trace& trace, const perfdata::Input& input, std::vector<Buffer> buffers);

  std::int32_t cpu() const { return buffers_.front().cpu; }
  std::int32_t tid() const { return buffers_.front().tid; }
  std::uint64_t first_reference() const { return buffers_.front().reference; }

  // Nothing at the end.
  std::optional<Piece> cut();

 private:
  void drop_padding();
  void drop_repeats();
  bool read_more();
  bool start_after_gap();

  const Trace& trace_;
  const perfdata::Input& input_;
  std::vector<Buffer> buffers_;
  std::vector<bool> follows_gap_;  // By buffer.

  std::size_t reading_ = 0;  // The buffer, and how much of it has been read.
  std::uint64_t read_ = 0;
  std::size_t cutting_ = 0;  // The buffer in which `window_` starts, and where.
  std::uint64_t cut_ = 0;
  std::string window_;
};

}  // namespace perfhost::hardware_trace
