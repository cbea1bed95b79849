// Makes a perfhost_table and owns its contents. table.h says what each part means.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <perfhost/table.hpp>
#include <string>

namespace perfhost {

class ColumnBuilder {
 public:
  ColumnBuilder(std::string name, std::string heading, std::uint32_t type,
                std::uint32_t minimum_width)
      : name_(std::move(name)), heading_(std::move(heading)) {
    column_.type = type;
    column_.minimum_width = minimum_width;
  }

  void set_width(std::uint32_t width) { column_.minimum_width = column_.maximum_width = width; }
  void set_level(std::uint32_t level) { column_.level = level; }
  void join_previous() { column_.joins_previous = 1; }

  const std::string& name() const { return name_; }
  std::size_t size() const { return texts_.size() + integers_.size() + reals_.size(); }

  void add_text(std::string_view text) { texts_.push_back(borrow(keep(text))); }
  void add_integer(std::uint64_t integer) { integers_.push_back(integer); }
  void add_percent(double percent) { reals_.push_back(percent); }
  void add_real(double real) { reals_.push_back(real); }

  // For text that outlives the table, or that came from keep(): it is not copied.
  void add_borrowed_text(std::string_view text) { texts_.push_back(borrow(text)); }
  void set_borrowed_label(std::size_t row, std::string_view label) {
    if (labels_.size() <= row) labels_.resize(row + 1);
    labels_[row] = borrow(label);
  }
  std::string_view keep(std::string_view text) { return strings_.emplace_back(text); }

  void clear() {
    strings_.clear();
    texts_.clear();
    labels_.clear();
    integers_.clear();
    reals_.clear();
  }

  const perfhost_column* build() {
    if (!labels_.empty()) labels_.resize(size());
    column_.name = borrow(name_);
    column_.heading = borrow(heading_);
    column_.texts = texts_.empty() ? nullptr : texts_.data();
    column_.integers = integers_.data();
    column_.reals = reals_.data();
    column_.labels = labels_.empty() ? nullptr : labels_.data();
    return &column_;
  }

 private:
  std::string name_;
  std::string heading_;
  std::deque<std::string> strings_;
  std::vector<perfhost_string> texts_;
  std::vector<perfhost_string> labels_;
  std::vector<std::uint64_t> integers_;
  std::vector<double> reals_;
  perfhost_column column_ = sized<perfhost_column>();
};

class TableBuilder {
 public:
  std::string caption;
  std::vector<std::uint32_t> parents;
  std::unique_ptr<TableBuilder> facts;
  std::unique_ptr<TableBuilder> chains;
  std::vector<std::uint32_t> chain_offsets;
  std::uint32_t chain_layout = PERFHOST_CHAINS_GRAPH;
  std::vector<std::uint8_t> continues_parent;

  // The reference stays valid as more columns are added.
  ColumnBuilder& add_column(std::string name, std::string heading,
                            std::uint32_t type = PERFHOST_COLUMN_TEXT,
                            std::uint32_t minimum_width = 0) {
    return *columns_.emplace_back(
        std::make_unique<ColumnBuilder>(std::move(name), std::move(heading), type, minimum_width));
  }

  ColumnBuilder* find_column(std::string_view name) {
    const auto found = std::ranges::find(columns_, name, &ColumnBuilder::name);
    return found != columns_.end() ? found->get() : nullptr;
  }

  // The result is valid until the builder changes.
  Table build() { return Table(lay_out()); }

  // Gives the rows so far to `print` as a part of the table, and forgets them. The table that is
  // built last is its end. Each part should have whole trees of rows.
  void print_part(const auto& print) {
    table_.has_more = 1;
    print(build());
    table_.has_more = 0;
    table_.continues_earlier = 1;
    for (const auto& column : columns_) column->clear();
    caption.clear();
    parents.clear();
    facts.reset();
    chains.reset();
    chain_offsets.clear();
    continues_parent.clear();
  }

 private:
  const perfhost_table* lay_out() {
    const std::size_t rows = columns_.empty() ? 0 : columns_.front()->size();
    column_pointers_.clear();
    for (const auto& column : columns_) {
      if (column->size() != rows) throw Error("column '" + column->name() + "' is out of step");
      column_pointers_.push_back(column->build());
    }
    table_.row_count = static_cast<std::uint32_t>(rows);
    table_.column_count = static_cast<std::uint32_t>(columns_.size());
    table_.columns = column_pointers_.data();
    table_.parents = parents.empty() ? nullptr : parents.data();
    table_.caption = borrow(caption);
    table_.facts = facts ? facts->lay_out() : nullptr;
    table_.chains = chains ? chains->lay_out() : nullptr;
    table_.chain_offsets = chain_offsets.data();
    table_.chain_layout = chain_layout;
    table_.continues_parent = continues_parent.empty() ? nullptr : continues_parent.data();
    return &table_;
  }

  std::vector<std::unique_ptr<ColumnBuilder>> columns_;
  std::vector<const perfhost_column*> column_pointers_;
  perfhost_table table_ = sized<perfhost_table>();
};

}  // namespace perfhost
