#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sqlite3.h>

#include <deque>
#include <optional>
#include <vector>

#include "database_file.hpp"
#include "sql_format.hpp"

namespace perfhost::sql {
namespace {

void require(sqlite3* connection, bool succeeded) {
  if (succeeded) return;
  throw Error(
      fmt::format("{}: {}", sqlite3_db_filename(connection, "main"), sqlite3_errmsg(connection)));
}

class Statement {
 public:
  Statement(sqlite3* connection, const std::string& text) : connection_(connection) {
    sqlite3_stmt* prepared = nullptr;
    require(connection,
            sqlite3_prepare_v2(connection, text.c_str(), -1, &prepared, nullptr) == SQLITE_OK);
    statement_.reset(prepared);
  }

  // The first cell of the first row, or 0.
  std::int64_t run() {
    const int status = sqlite3_step(statement_.get());
    require(connection_, status == SQLITE_ROW || status == SQLITE_DONE);
    const auto result = status == SQLITE_ROW ? sqlite3_column_int64(statement_.get(), 0) : 0;
    sqlite3_reset(statement_.get());
    return result;
  }

  void run_with(std::span<const Cell> cells) {
    int index = 0;
    for (const auto& cell : cells) require(connection_, bind(++index, cell) == SQLITE_OK);
    run();
  }

 private:
  int bind(int index, const Cell& cell) {
    if (const auto* number = std::get_if<std::int64_t>(&cell.value)) {
      return sqlite3_bind_int64(statement_.get(), index, *number);
    }
    if (const auto* text = std::get_if<std::string_view>(&cell.value)) {
      return sqlite3_bind_text64(statement_.get(), index, text->empty() ? "" : text->data(),
                                 text->size(), SQLITE_STATIC, SQLITE_UTF8);
    }
    return sqlite3_bind_null(statement_.get(), index);
  }

  sqlite3* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

// Most of a statement's cost is in starting it, so each inserts many rows.
class BatchInserter : public Inserter {
 public:
  BatchInserter(sqlite3* connection, std::string_view table,
                std::span<const std::string_view> columns)
      : connection_(connection),
        width_(columns.size()),
        // With OR FAIL, SQLite keeps no journal for undoing one statement.
        start_(fmt::format("INSERT OR FAIL INTO {} ({})", table, fmt::join(columns, ", "))) {}

  void flush() override {
    if (cells_.empty()) return;
    auto rest = prepare();
    insert(rest);
  }

 private:
  static constexpr std::size_t rows_in_batch = 64;  // Older versions take 999 parameters at most.

  void add_row(std::span<const Cell> row) override {
    for (const auto& cell : row) {
      const auto* text = std::get_if<std::string_view>(&cell.value);
      cells_.push_back(text != nullptr ? Cell(texts_.emplace_back(*text)) : cell);
    }
    if (cells_.size() < rows_in_batch * width_) return;
    if (!whole_batch_) whole_batch_ = prepare();
    insert(*whole_batch_);
  }

  Statement prepare() const {
    const auto row = fmt::format("({})", fmt::join(std::vector(width_, '?'), ","));
    const std::vector rows(cells_.size() / width_, row);
    return {connection_, fmt::format("{} VALUES {}", start_, fmt::join(rows, ","))};
  }

  void insert(Statement& statement) {
    statement.run_with(cells_);
    cells_.clear();
    texts_.clear();
  }

  sqlite3* connection_;
  std::size_t width_;
  std::string start_;
  std::optional<Statement> whole_batch_;
  std::vector<Cell> cells_;
  std::deque<std::string> texts_;  // What the cells view.
};

class Sqlite final : public Database {
 public:
  explicit Sqlite(const Output& output) : file_(output) {
    sqlite3* opened = nullptr;
    const int status =
        sqlite3_open_v2(file_.path().c_str(), &opened,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, nullptr);
    connection_.reset(opened);
    if (status != SQLITE_OK)
      throw Error(fmt::format("{}: {}", output.destination(), sqlite3_errstr(status)));
    sqlite3_busy_timeout(opened, patience_in_milliseconds);
    execute("BEGIN IMMEDIATE");
  }

  // After a failed write, SQLite leaves the journal for the next reader to play. So read.
  ~Sqlite() override {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    sqlite3_exec(connection_.get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
  }

  std::string_view integer_type() const override { return "INTEGER"; }

  void protect(unsigned mode) override { file_.protect(mode); }

  bool has_table(std::string_view name) override {
    return number(fmt::format("SELECT count(*) FROM sqlite_master WHERE name = '{}'", name)) != 0;
  }

  void execute(const std::string& statement) override { number(statement); }

  std::int64_t number(const std::string& query) override {
    return Statement(connection_.get(), query).run();
  }

  std::unique_ptr<Inserter> inserter(std::string_view table,
                                     std::span<const std::string_view> columns) override {
    return std::make_unique<BatchInserter>(connection_.get(), table, columns);
  }

 private:
  static constexpr int patience_in_milliseconds = 60'000;

  DatabaseFile file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

}  // namespace
}  // namespace perfhost::sql

PERFHOST_PLUGIN(perfhost::format<perfhost::sql::SqlFormatOver<perfhost::sql::Sqlite>>(
    "sqlite", "Tables and views in an SQLite file", ".sqlite,.sqlite3,.db"))
