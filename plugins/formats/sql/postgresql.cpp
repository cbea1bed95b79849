#include <fmt/format.h>
#include <fmt/ranges.h>
#include <libpq-fe.h>

#include <array>
#include <boost/endian/conversion.hpp>

#include "sql_format.hpp"

namespace perfhost::sql {
namespace {

using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

void require(PGconn* connection, bool succeeded) {
  if (succeeded) return;
  const std::string_view message = PQerrorMessage(connection);
  throw Error(fmt::format("PostgreSQL: {}", message.substr(0, message.find_last_not_of('\n') + 1)));
}

Result expect(PGconn* connection, PGresult* raw, ExecStatusType status) {
  Result result(raw, PQclear);
  require(connection, PQresultStatus(raw) == status);
  return result;
}

// Rows in COPY's binary format, which has no escapes. A connection copies into one table at a
// time, so each megabyte is a COPY of its own.
class Copier : public Inserter {
 public:
  Copier(PGconn* connection, std::string statement)
      : connection_(connection), statement_(std::move(statement)) {}

  void flush() override {
    if (rows_.size() == 0) return;
    put(std::int16_t{-1});
    expect(connection_, PQexec(connection_, statement_.c_str()), PGRES_COPY_IN);
    send({"PGCOPY\n\xff\r\n\0\0\0\0\0\0\0\0\0", 19});
    send({rows_.data(), rows_.size()});
    require(connection_, PQputCopyEnd(connection_, nullptr) == 1);
    expect(connection_, PQgetResult(connection_), PGRES_COMMAND_OK);
    rows_.clear();
  }

 private:
  void add_row(std::span<const Cell> row) override {
    put(static_cast<std::int16_t>(row.size()));
    for (const auto& cell : row) {
      if (const auto* number = std::get_if<std::int64_t>(&cell.value)) {
        put(std::int32_t{sizeof(*number)});
        put(*number);
      } else if (const auto* text = std::get_if<std::string_view>(&cell.value)) {
        put(static_cast<std::int32_t>(text->size()));
        rows_.append(*text);
      } else {
        put(std::int32_t{-1});
      }
    }
    if (rows_.size() >= 1 << 20) flush();
  }

  void put(std::integral auto number) {
    boost::endian::native_to_big_inplace(number);
    rows_.append(std::string_view(reinterpret_cast<const char*>(&number), sizeof(number)));
  }

  void send(std::string_view bytes) {
    require(connection_,
            PQputCopyData(connection_, bytes.data(), static_cast<int>(bytes.size())) == 1);
  }

  PGconn* connection_;
  std::string statement_;
  fmt::memory_buffer rows_;
};

class Postgresql final : public Database {
 public:
  explicit Postgresql(const Output& output) {
    const std::string destination(output.destination());
    const std::array<const char*, 4> keys = {"dbname", "client_encoding",
                                             "fallback_application_name"};
    const std::array<const char*, 4> values = {destination.c_str(), "UTF8", "perfhost"};
    connection_.reset(PQconnectdbParams(keys.data(), values.data(), 1));
    require(connection_.get(), PQstatus(connection_.get()) == CONNECTION_OK);
    // Exports take turns, and each sees the keys that those before it took.
    execute("BEGIN ISOLATION LEVEL READ COMMITTED");
    number("SELECT count(*) FROM pg_advisory_xact_lock(x'70657266686f7374'::bigint)");  // perfhost
  }

  std::string_view integer_type() const override { return "BIGINT"; }

  bool has_table(std::string_view name) override {
    return number(fmt::format("SELECT count(*) FROM pg_tables "
                              "WHERE schemaname = current_schema() AND tablename = '{}'",
                              name)) != 0;
  }

  void execute(const std::string& statement) override { run(statement, PGRES_COMMAND_OK); }

  std::int64_t number(const std::string& query) override {
    return std::strtoll(PQgetvalue(run(query, PGRES_TUPLES_OK).get(), 0, 0), nullptr, 10);
  }

  std::unique_ptr<Inserter> inserter(std::string_view table,
                                     std::span<const std::string_view> columns) override {
    return std::make_unique<Copier>(
        connection_.get(),
        fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", table, fmt::join(columns, ", ")));
  }

 private:
  Result run(const std::string& statement, ExecStatusType status) {
    return expect(connection_.get(), PQexec(connection_.get(), statement.c_str()), status);
  }

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_{nullptr, PQfinish};
};

}  // namespace
}  // namespace perfhost::sql

PERFHOST_PLUGIN(perfhost::format<perfhost::sql::SqlFormatOver<perfhost::sql::Postgresql>>(
    "postgresql", "Tables and views in a PostgreSQL database; -o is the connection"))
