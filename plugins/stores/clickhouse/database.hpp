#pragma once

#include <span>

#include "http.hpp"
#include "row_binary.hpp"

namespace perfhost::stores::clickhouse {

// Any bytes as a string in a statement.
std::string literal(std::string_view text);

// The table `settings`, and the server's version.
struct Settings {
  bool exist = false;
  std::uint32_t retention_days = 0;
  std::string cluster = {};
  std::vector<std::string> nodes = {};  // HOST:PORT of each server, if there is no Keeper.
  bool has_replicas = false;
  std::uint64_t changed = 0;  // It grows with each change.
  std::uint32_t server_version = 0;
};

// Runs statements, in which "$db" stands for the database.
class Database {
 public:
  explicit Database(const StoreAccess& access) : address_(access.location), http_(access) {}

  const Address& address() const { return address_; }

  // Each call of the store starts with this. It throws unless every shard answers, and the store
  // is there in a version that we know.
  Settings open();
  // The same, but the table may be empty.
  Settings read_settings();
  void write_settings(const Settings& earlier, const std::map<std::string, std::string>& values);

  RowReader select(const std::string& query, Parameters parameters = {});
  // The query has those in a table `wanted`. It must be short enough for a URL.
  RowReader select_among(const std::string& query, std::span<const std::uint64_t> ids);
  // When it returns, every shard has its rows.
  void insert(std::string_view table_and_columns, const RowWriter& rows);
  void execute(const std::string& statement, const Address& server, Parameters parameters = {});

 private:
  std::string expanded(std::string statement) const;

  Address address_;
  HttpClient http_;
  std::uint32_t server_version_ = 0;
};

}  // namespace perfhost::stores::clickhouse
