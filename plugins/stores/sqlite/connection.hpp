#pragma once

#include <sqlite3.h>

#include <chrono>
#include <memory>
#include <perfhost/store.hpp>
#include <string>
#include <string_view>

namespace perfhost::stores::sqlite {

// An open file. Closing it undoes a transaction that was not committed.
class Connection {
 public:
  explicit Connection(const StoreAccess& access);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const std::string& name() const { return access_.location; }
  sqlite3* get() const { return connection_.get(); }

  // Any number of statements, without parameters.
  void execute(const std::string& statements) const;
  // The first cell of the answer, or 0.
  std::uint64_t number(std::string_view query) const;

  void require(bool has_succeeded) const;

 private:
  bool may_wait(int earlier_waits) const;

  const StoreAccess& access_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_{nullptr, sqlite3_close};
};

// Numbers of 2^63 and over are stored as negative ones.
class Statement {
 public:
  Statement(const Connection& connection, std::string_view text);

  // Starts it again with these parameters.
  Statement& with(const auto&... values) {
    sqlite3_reset(statement_.get());
    [[maybe_unused]] int index = 0;
    (bind(++index, values), ...);
    return *this;
  }

  bool next_row();
  // Runs it to its end, and gives the first cell of the answer, or 0.
  std::uint64_t run();

  std::uint64_t number(int column) const;
  std::uint32_t small_number(int column) const {
    return static_cast<std::uint32_t>(number(column));
  }
  std::string text(int column) const;

 private:
  void bind(int index, std::uint64_t value);
  void bind(int index, std::string_view value);

  const Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
};

}  // namespace perfhost::stores::sqlite
