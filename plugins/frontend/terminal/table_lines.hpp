#pragma once

#include "engine/query/browsing/folding.hpp"
#include "frontend/terminal/styled_text.hpp"

namespace perfhost::terminal {

// Lays the lines of a sheet out in columns.
class TableLines {
 public:
  explicit TableLines(const browsing::Folding& folding) : folding_(folding) {}

  void measure();  // Call when the sheet has changed.
  // Narrows the widest columns of text, so that the last one is seen.
  void fit_into(int width);

  void toggle_files() { shows_files_ = !shows_files_; }  // Of frames.
  void toggle_whole_names() { has_whole_names_ = !has_whole_names_; }

  Line heading() const;
  Line line(std::size_t index) const;

 private:
  Line row_line(const browsing::Folding::Line& line) const;
  Line frame_line(const browsing::Folding::Line& line) const;
  std::string in_room(std::string_view text, int room) const;
  std::string sign_of(const browsing::Folding::Line& line) const;
  std::string in_column(std::string_view text, std::size_t column) const;

  const browsing::Folding& folding_;
  std::vector<int> natural_widths_;
  std::vector<int> widths_;
  std::uint32_t levels_ = 0;
  int width_ = 0;
  bool has_whole_names_ = false;
  bool shows_files_ = false;
};

}  // namespace perfhost::terminal
