#pragma once

#include <perfhost/table_builder.hpp>

#include "change.hpp"

namespace perfhost::diff {

struct DiffStyle {
  Method method;
  std::size_t order = 1;  // The recording whose column orders the rows. 0 is the baseline.
  bool needs_match = false;
  bool shows_periods = false;
  bool shows_formulas = false;
  bool shows_noise = false;
};

// The rows of a comparison that are shown, in order.
class DiffTable {
 public:
  DiffTable(const Comparison& comparison, const DiffStyle& style);

  TableBuilder make(const std::vector<std::string>& paths) const;

 private:
  using Row = decltype(Comparison::rows)::value_type;

  Change change_of(const Row& row, std::size_t file) const;
  double rank_of(const Row& row) const;
  ColumnBuilder& add_column(TableBuilder& table, std::size_t file, std::string name,
                            std::string heading, std::uint32_t type, std::uint32_t width = 0) const;
  void add_change(TableBuilder& table, std::size_t file) const;
  void add_noise(TableBuilder& table, std::size_t file) const;
  void add_periods(TableBuilder& table, std::size_t file) const;
  void add_keys(TableBuilder& table) const;

  const Comparison& comparison_;
  const DiffStyle& style_;
  std::vector<const Row*> rows_;
};

}  // namespace perfhost::diff
