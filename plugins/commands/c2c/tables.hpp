#pragma once

#include "labels.hpp"
#include "support/row_table.hpp"

namespace perfhost::c2c {

struct TableStyle {
  Coalescing coalescing;
  bool is_for_people = true;  // Programs get every counter, and whole names and lists.
  bool has_source = true;
  bool has_whole_symbols = false;
  int node_detail = 0;
  std::optional<std::string> chains;  // As for `report -g`.
};

// The contended lines of a recording, and their tables.
class Tables {
 public:
  Tables(Recording& recording, const Accesses& accesses, LineChoice choice, TableStyle style);

  std::span<const Group> lines() const { return lines_; }
  TableBuilder of_lines() const;
  // The offsets of the lines from `first` up to `end`.
  TableBuilder of_offsets(std::size_t first, std::size_t end) const;

 private:
  // A line, or a part of one.
  struct Row {
    std::size_t line;
    const Group* group;
    std::uint64_t whole;  // The contended loads that its share is of.
  };
  using Rows = RowTable<Row>;

  void add_counts(Rows& table) const;
  void add_cpus(Rows& table) const;
  void add_cycles(Rows& table) const;
  void add_tasks(Rows& table) const;
  void add_code(Rows& table) const;
  std::string address_of(std::size_t line) const;
  std::string describe_line(std::size_t line) const;
  std::string describe_lines() const;

  Recording& recording_;
  Profile profile_;
  const Accesses& accesses_;
  LineChoice choice_;
  TableStyle style_;
  Labels labels_;
  std::vector<Group> lines_;
};

}  // namespace perfhost::c2c
