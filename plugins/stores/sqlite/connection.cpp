#include "connection.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "support/printable.hpp"

namespace perfhost::stores::sqlite {

Connection::Connection(const StoreAccess& access) : access_(access) {
  sqlite3* opened = nullptr;
  // To SQLite, a relative path may be ":memory:" or a URI. It opens a file read-only if it must.
  const int status = sqlite3_open_v2(std::filesystem::absolute(name()).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  if (status != SQLITE_OK) {
    const int cause = sqlite3_system_errno(opened);
    throw Error(fmt::format("cannot open {}: {}", printable(name()),
                            cause != 0 ? std::strerror(cause) : sqlite3_errstr(status)));
  }
  sqlite3_busy_handler(
      opened,
      [](void* self, int waits) { return static_cast<Connection*>(self)->may_wait(waits) ? 1 : 0; },
      this);
  constexpr int instructions_between_asking = 100'000;
  sqlite3_progress_handler(
      opened, instructions_between_asking,
      [](void* self) { return static_cast<Connection*>(self)->access_.is_cancelled() ? 1 : 0; },
      this);
  // The file may be anybody's, and needs neither of these.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr);
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
}

// After a failed write, SQLite leaves the journal for the next reader to play. So read.
Connection::~Connection() {
  sqlite3_busy_handler(get(), nullptr, nullptr);
  sqlite3_exec(get(), "ROLLBACK", nullptr, nullptr, nullptr);
  sqlite3_exec(get(), "PRAGMA schema_version", nullptr, nullptr, nullptr);
}

bool Connection::may_wait(int earlier_waits) const {
  constexpr std::chrono::milliseconds pause(20);
  constexpr std::chrono::milliseconds usual_timeout = std::chrono::minutes(1);
  const auto timeout = access_.timeout.count() != 0 ? access_.timeout : usual_timeout;
  if (earlier_waits * pause >= timeout || access_.is_cancelled()) return false;
  sqlite3_sleep(pause.count());
  return true;
}

void Connection::execute(const std::string& statements) const {
  require(sqlite3_exec(get(), statements.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK);
}

std::uint64_t Connection::number(std::string_view query) const {
  return Statement(*this, query).run();
}

void Connection::require(bool has_succeeded) const {
  if (!has_succeeded) throw Error(printable(fmt::format("{}: {}", name(), sqlite3_errmsg(get()))));
}

Statement::Statement(const Connection& connection, std::string_view text)
    : connection_(connection) {
  sqlite3_stmt* prepared = nullptr;
  connection.require(sqlite3_prepare_v2(connection.get(), text.data(),
                                        static_cast<int>(text.size()), &prepared,
                                        nullptr) == SQLITE_OK);
  statement_.reset(prepared);
}

bool Statement::next_row() {
  const int status = sqlite3_step(statement_.get());
  connection_.require(status == SQLITE_ROW || status == SQLITE_DONE);
  return status == SQLITE_ROW;
}

std::uint64_t Statement::run() {
  if (!next_row()) return 0;
  const std::uint64_t first = number(0);
  while (next_row()) {
  }
  return first;
}

std::uint64_t Statement::number(int column) const {
  return static_cast<std::uint64_t>(sqlite3_column_int64(statement_.get(), column));
}

std::string Statement::text(int column) const {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_.get(), column));
  return {bytes, bytes + sqlite3_column_bytes(statement_.get(), column)};
}

void Statement::bind(int index, std::uint64_t value) {
  connection_.require(
      sqlite3_bind_int64(statement_.get(), index, static_cast<std::int64_t>(value)) == SQLITE_OK);
}

void Statement::bind(int index, std::string_view value) {
  connection_.require(sqlite3_bind_text64(statement_.get(), index,
                                          value.empty() ? "" : value.data(), value.size(),
                                          SQLITE_TRANSIENT, SQLITE_UTF8) == SQLITE_OK);
}

}  // namespace perfhost::stores::sqlite
