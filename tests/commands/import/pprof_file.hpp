#pragma once

#include <algorithm>

#include "protobuf.hpp"

namespace perfhost::test {

// Builds a profile in pprof's format. Ids are the caller's, so that they can be sparse or wrong.
class PprofFile {
 public:
  using Numbers = std::vector<std::uint64_t>;
  struct Line {
    std::uint64_t function;
    std::uint64_t line = 0;
  };

  void type(const std::string& name, const std::string& unit) {
    add(1, text(1, name) + text(2, unit));
  }
  void default_type(const std::string& name) { messages += text(14, name); }

  void sample(const Numbers& locations, const Numbers& values, const std::string& labels = "") {
    add(2, protobuf::packed(1, locations) + protobuf::packed(2, values) + labels);
  }
  std::string label(const std::string& key, const std::string& value) {
    return protobuf::nested(3, text(1, key) + text(2, value));
  }
  std::string label(const std::string& key, std::uint64_t value) {
    return protobuf::nested(3, text(1, key) + number(3, value));
  }

  void mapping(std::uint64_t id, const std::string& path, std::uint64_t start = 0,
               std::uint64_t offset = 0, const std::string& build_id = "") {
    add(3, number(1, id) + number(2, start) + number(3, start + (1 << 24)) + number(4, offset) +
               text(5, path) + text(6, build_id));
  }

  void location(std::uint64_t id, std::uint64_t mapping, std::uint64_t address,
                const std::vector<Line>& lines = {}) {
    auto fields = number(1, id) + number(2, mapping) + number(3, address);
    for (const auto& [function, line] : lines) {
      fields += protobuf::nested(4, number(1, function) + number(2, line));
    }
    add(4, fields);
  }

  void function(std::uint64_t id, const std::string& name, const std::string& path = "") {
    add(5, number(1, id) + text(2, name) + text(4, path));
  }

  void add(std::uint64_t field, const std::string& message) {
    messages += protobuf::nested(field, message);
  }

  std::string string_table() const {
    std::string table;
    for (const auto& each : strings_) table += protobuf::nested(6, each);
    return table;
  }
  std::string bytes() const { return messages + string_table(); }

  std::string messages;

 private:
  static constexpr auto number = protobuf::number;

  std::string text(std::uint64_t field, const std::string& value) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(strings_, value) - strings_.begin());
    if (index == strings_.size()) strings_.push_back(value);
    return number(field, index);
  }

  std::vector<std::string> strings_ = {""};
};

// As Go writes it, with 10 ms for each sample:
//
//   main > parse > copy  5        main > parse  3        main > draw > copy (inlined)  2
inline PprofFile cpu_profile() {
  PprofFile file;
  file.type("samples", "count");
  file.type("cpu", "nanoseconds");
  file.mapping(1, "/nowhere/app", 0x400000, 0x1000, "00ff17");
  file.function(1, "main", "/src/main.go");
  file.function(2, "parse", "/src/parse.go");
  file.function(3, "copy", "/src/copy.go");
  file.function(4, "draw", "/src/draw.go");
  file.location(1, 1, 0x400010, {{1, 10}});
  file.location(2, 1, 0x400120, {{2, 20}});
  file.location(3, 1, 0x400230, {{3, 30}});
  file.location(4, 1, 0x400340, {{3, 31}, {4, 40}});
  file.location(5, 1, 0x400128, {{2, 22}});
  file.sample({3, 2, 1}, {5, 50'000'000});
  file.sample({5, 1}, {3, 30'000'000});
  file.sample({4, 1}, {2, 20'000'000});
  return file;
}

}  // namespace perfhost::test
