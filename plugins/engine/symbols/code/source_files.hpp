#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/symbols/dwarf/source_stamp.hpp"

namespace perfhost::annotation {

// Valid UTF-8 with tabs expanded and no control characters, whatever the bytes were.
std::string printable(std::string_view bytes);

// Where else the user says that source files are.
struct SourceSearch {
  std::string root;
  std::string prefix;              // Goes before a path,
  std::uint32_t prefix_strip = 0;  // in place of this many of its folders.
};

// It is read when a line of it is first wanted, and only if it can be the text that was compiled.
class SourceFile {
 public:
  // `copies` are the places that the user gave, which are tried before the path itself.
  SourceFile(std::string_view path, std::vector<std::string> copies, symbols::SourceStamp stamp);

  const std::string& path() const { return path_; }
  std::string_view name() const { return std::string_view(path_).substr(path_.rfind('/') + 1); }
  // Printable, and counted from 1. Nothing if the file or the line is not there.
  std::optional<std::string> line(std::uint32_t number);

  bool is_missing() const { return was_read_ && line_starts_.empty(); }
  // Why a file that was found is not shown. Empty if none was refused.
  std::string refusal() const { return is_missing() ? refusal_ : ""; }
  const std::vector<std::string>& candidates() const { return candidates_; }

 private:
  void read();

  std::string path_;
  std::vector<std::string> candidates_;
  symbols::SourceStamp stamp_;
  std::string refusal_;
  bool was_read_ = false;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;  // And the end.
};

class SourceFiles {
 public:
  explicit SourceFiles(SourceSearch search) : search_(std::move(search)) {}

  // The string and the stamp, which may be null, are a binary's, and must outlive this.
  SourceFile& file(std::string_view path, const symbols::SourceStamp* stamp);
  // Messages on the files that were wanted, those that were met first on top.
  std::vector<std::string> missing() const;
  std::vector<std::string> refusals() const;

 private:
  std::vector<std::string> copies_of(const std::string& path) const;

  SourceSearch search_;
  // Two programs may have been built from different texts at one path.
  std::map<std::tuple<std::string, std::string_view, std::int64_t>, SourceFile> files_;
  std::vector<const SourceFile*> in_order_met_;
  std::map<std::pair<const char*, const symbols::SourceStamp*>, SourceFile*> by_pointers_;
};

}  // namespace perfhost::annotation
