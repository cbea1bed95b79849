#pragma once

#include <perfhost/table.hpp>
#include <perfhost/threads.hpp>
#include <string>

namespace perfhost::text {

// Lays out the lines of one table: padded, or with a separator if that is not empty. In a tree of
// rows, each line is indented by its depth and shows only the keys of its own level.
class Columns {
 public:
  Columns(const Table& table, std::string_view separator, const Threads& threads);

  const std::vector<std::size_t>& widths() const { return widths_; }
  void widen_to(const std::vector<std::size_t>& least) {
    for (std::size_t column = 0; column < std::min(least.size(), widths_.size()); ++column)
      widths_[column] = std::max(widths_[column], least[column]);
  }

  void use_colour() { has_colour_ = separator_.empty(); }

  void add_headings(std::string& out) const;
  void add_row(std::uint32_t row, std::string& out) const;

 private:
  void measure(const Threads& threads);
  void add_cell(std::size_t column, std::string_view cell, bool is_last, std::string& out) const;
  void add_separated(std::string_view cell, std::string& out) const;
  static std::string_view colour_of(const Column& column, std::uint32_t row);
  std::string_view gap() const { return separator_.empty() ? "  " : separator_; }

  const Table& table_;
  std::string_view separator_;
  std::vector<std::size_t> widths_;
  std::uint32_t levels_ = 0;
  bool has_colour_ = false;
};

}  // namespace perfhost::text
