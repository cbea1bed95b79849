#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>

namespace perfhost::sql {

// NULL, a whole number or UTF-8 text. Databases have no unsigned numbers, so the largest wrap.
struct Cell {
  Cell() = default;
  Cell(std::integral auto number) : value(static_cast<std::int64_t>(number)) {}
  Cell(std::string_view text) : value(text) {}
  Cell(const std::string& text) : value(std::string_view(text)) {}

  std::variant<std::monostate, std::int64_t, std::string_view> value;
};

// Adds rows to one table. Cells travel as data, and never as SQL.
class Inserter {
 public:
  virtual ~Inserter() = default;

  void add(std::initializer_list<Cell> row) { add_row(row); }
  virtual void flush() = 0;  // Call it last.

 private:
  virtual void add_row(std::span<const Cell> row) = 0;
};

// A connection inside a transaction that keeps other exports out. It rolls back unless committed.
class Database {
 public:
  virtual ~Database() = default;

  virtual std::string_view integer_type() const = 0;  // Of 64 bits.
  // Comes before the rows of a recording that has these permission bits.
  virtual void protect(unsigned /*mode*/) {}
  virtual bool has_table(std::string_view name) = 0;
  virtual void execute(const std::string& statement) = 0;
  virtual std::int64_t number(const std::string& query) = 0;  // 0 for NULL.
  virtual std::unique_ptr<Inserter> inserter(std::string_view table,
                                             std::span<const std::string_view> columns) = 0;
};

}  // namespace perfhost::sql
