#pragma once

#include <vector>

#include "unwinders/node/heap.hpp"

namespace perfhost::node {

// What is kept of a V8 Script, so that its source need not be. An offset is one in the source.
class Script {
 public:
  static std::optional<Script> read(Heap& heap, Tagged script);
  // No two scripts of a thread have the same.
  static int id_of(Heap& heap, Tagged script);
  // A weak array that holds the SharedFunctionInfos, among other things.
  static Tagged functions_of(Heap& heap, Tagged script);

  // Empty for the text of an `eval`.
  const std::string& path() const { return path_; }
  std::string_view file_name() const;

  // Both count from 1, and are 0 if they are not known.
  std::uint32_t line_at(int offset) const;
  std::uint32_t column_at(int offset) const;
  // Of the method whose parameters start there. Empty if there is none.
  std::string_view class_at(int offset) const;

 private:
  void index(std::u16string_view source);

  std::string path_;
  int first_line_ = 0;
  std::vector<int> line_starts_;
  std::map<int, std::string> classes_;
};

}  // namespace perfhost::node
