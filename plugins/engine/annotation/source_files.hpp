#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace perfhost::annotation {

// Valid UTF-8 with tabs expanded and no control characters, whatever the bytes were.
std::string printable(std::string_view bytes);

// Where else the user says that source files are.
struct SourceSearch {
  std::string root;
  std::string prefix;              // Goes before a path,
  std::uint32_t prefix_strip = 0;  // in place of this many of its folders.
};

// It is read when a line of it is first wanted.
class SourceFile {
 public:
  SourceFile(std::string_view path, std::vector<std::string> candidates);

  const std::string& path() const { return path_; }
  std::string_view name() const { return std::string_view(path_).substr(path_.rfind('/') + 1); }
  // Printable, and counted from 1. Nothing if the file or the line is not there.
  std::optional<std::string> line(std::uint32_t number);

  bool is_missing() const { return was_read_ && line_starts_.empty(); }
  const std::vector<std::string>& candidates() const { return candidates_; }

 private:
  void read();

  std::string path_;
  std::vector<std::string> candidates_;
  bool was_read_ = false;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;  // And the end.
};

class SourceFiles {
 public:
  explicit SourceFiles(SourceSearch search) : search_(std::move(search)) {}

  // The string is a binary's, and must outlive this.
  SourceFile& file(std::string_view path);
  // Messages on the files that were wanted and not found, those that were met first on top.
  std::vector<std::string> missing() const;

 private:
  std::vector<std::string> candidates_for(const std::string& path) const;

  SourceSearch search_;
  std::map<std::string, SourceFile> files_;
  std::vector<const SourceFile*> in_order_met_;
  std::map<const char*, SourceFile*> by_strings_;
};

}  // namespace perfhost::annotation
