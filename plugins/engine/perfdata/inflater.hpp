#pragma once

#include <deque>
#include <mutex>

#include "engine/perfdata/decompressor.hpp"
#include "engine/perfdata/input.hpp"

namespace perfhost::perfdata {

// Inflates a reader's compressed records. They are one stream, which only one thread can work on at
// a time. So in a file it finds them by itself, and keeps ahead of the reader.
class Inflater {
 public:
  Inflater(const Input& input, BlockWorks& works, std::uint64_t end)
      : input_(input), works_(works), end_(end) {}
  ~Inflater();

  // As for a Decompressor, with the record's position in the input.
  void feed(kernel::Record record, std::uint64_t position);
  bool has_output() const { return awaits_ahead_ || (!is_ahead_ && decompressor_.has_output()); }
  Block take();

 private:
  struct Output {
    Block block;
    bool ends_record = false;
    std::future<void> scanned = {};
  };

  bool feed_next();
  void inflate_ahead();
  void resume();
  bool await_output();

  const Input& input_;
  BlockWorks& works_;
  std::uint64_t end_;
  bool has_started_ = false;
  bool is_ahead_ = false;      // Jobs have the decompressor.
  bool awaits_ahead_ = false;  // The reader's record has blocks to come from them.

  // These are of whoever has the decompressor.
  Decompressor decompressor_;
  std::string record_;
  std::uint64_t position_ = 0;
  std::uint64_t inflated_ = 0;

  std::mutex mutex_;
  std::deque<Output> outputs_;
  std::future<void> latest_job_;
  bool is_running_ = false;
  bool has_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace perfhost::perfdata
