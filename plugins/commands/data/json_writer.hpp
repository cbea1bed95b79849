#pragma once

#include <utility>

#include "support/samples/text.hpp"
#include "support/samples/text_writer.hpp"

namespace perfhost::data {

// JSON with a line for each value and a tab for each level, as perf lays it out.
class JsonWriter {
 public:
  explicit JsonWriter(samples::TextWriter::Sink sink) : out_(std::move(sink)) {}

  // An empty key is for the items of an array.
  void open(std::string_view key, char bracket) {
    start_value(key);
    out_(bracket);
    ++depth_;
    is_first_ = true;
  }
  void close(char bracket) {
    --depth_;
    start_line();
    out_(bracket);
    is_first_ = false;
  }
  void text(std::string_view key, std::string_view value) {
    start_value(key);
    out_(samples::json_string(value));
  }
  void number(std::string_view key, std::integral auto value) {
    start_value(key);
    out_(value);
  }
  void finish() {
    out_('\n');
    out_.flush();
  }

 private:
  void start_line() { out_('\n', std::string_view("\t\t\t\t\t\t\t\t").substr(0, depth_)); }
  void start_value(std::string_view key) {
    if (depth_ == 0) return;
    if (!std::exchange(is_first_, false)) out_(',');
    start_line();
    if (!key.empty()) out_(samples::json_string(key), ": ");
  }

  samples::TextWriter out_;
  std::size_t depth_ = 0;
  bool is_first_ = true;
};

}  // namespace perfhost::data
