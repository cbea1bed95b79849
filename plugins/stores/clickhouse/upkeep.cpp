#include "upkeep.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "servers.hpp"
#include "stores/common/schema.hpp"
#include "support/printable.hpp"
#include "tables.hpp"

namespace perfhost::stores::clickhouse {

namespace {

std::vector<std::string> servers_of(const StoreLayout& layout, const Address& store) {
  std::vector<std::string> servers;
  for (const auto& url : layout.nodes) {
    const Address node(url);
    if (node.is_secure != store.is_secure || node.database != store.database)
      throw UsageError("the URL of a node must have the store's scheme and database");
    servers.push_back(node.server());
  }
  return servers;
}

// IF NOT EXISTS would take somebody else's table for ours. `settings` is made first, so a database
// that has it has had a store, or the start of one.
void require_room(Database& database, const Servers& servers) {
  std::map<std::string, std::string> engines;
  for (auto rows = database.select("SELECT name, engine FROM system.tables WHERE database = " +
                                   literal(database.address().database));
       rows.has_more();) {
    auto& engine = engines[rows.text()];
    engine = rows.text();
  }
  const auto name = database.address().name();
  if (const auto found = engines.find("settings"); found != engines.end()) {
    if ((found->second == "Distributed") != servers.cluster().empty()) return;
    throw Error(name + " has tables already, for " +
                (servers.cluster().empty() ? "a cluster" : "a single server"));
  }
  const auto require_free = [&](std::string_view table) {
    if (engines.contains(std::string(table)))
      throw Error(fmt::format("{} has a table '{}' of its own: use another database", name, table));
  };
  for (const auto& table : daily_tables) require_free(table.name);
  for (const auto& view : views) require_free(view.name);
}

void create_table(Servers& servers, const std::string& database, const TableDefinition& table) {
  const auto own = servers.own_table(table.name);
  const auto path = fmt::format("/clickhouse/tables/{{shard}}/{}/{}", database, own);
  const auto engine = servers.has_replicas()
                          ? fmt::format("ReplicatedReplacingMergeTree('{}', '{{replica}}')", path)
                          : "ReplacingMergeTree()";
  const auto partitions = table.date_column.empty()
                              ? ""
                              : fmt::format("PARTITION BY toYYYYMMDD({}) ", table.date_column);
  servers.execute("CREATE TABLE IF NOT EXISTS $db." + own,
                  fmt::format("({}) ENGINE = {} {}ORDER BY ({})", table.columns, engine, partitions,
                              table.order));
  if (servers.cluster().empty()) return;
  servers.execute(fmt::format("CREATE TABLE IF NOT EXISTS $db.{}", table.name),
                  fmt::format("({}) ENGINE = Distributed('{}', '{}', '{}', {})", table.columns,
                              servers.cluster(), database, own, table.shard_key));
}

}  // namespace

void create_store(Database& database, const StoreLayout& layout) {
  const auto& address = database.address();
  const auto nodes = servers_of(layout, address);
  Servers servers(database, layout.cluster, nodes);
  require_room(database, servers);
  servers.execute("CREATE DATABASE IF NOT EXISTS $db");
  create_table(servers, address.database, settings_table);
  const auto earlier = database.read_settings();
  if (earlier.exist && earlier.cluster != layout.cluster)
    throw Error(address.name() + " is on the cluster " + printable(earlier.cluster));
  if (earlier.exist && !earlier.has_replicas && servers.has_replicas())
    throw Error(address.name() + " was made without replicas: use another database");

  for (const auto& table : daily_tables) create_table(servers, address.database, table);
  for (const auto& [name, query] : views)
    servers.execute(fmt::format("CREATE VIEW IF NOT EXISTS $db.{}", name),
                    fmt::format("AS {}", query));
  if (!layout.cluster.empty()) {
    servers.execute("CREATE TABLE IF NOT EXISTS $db.disk_parts",
                    fmt::format("(database String, active UInt8, bytes_on_disk UInt64) "
                                "ENGINE = Distributed('{}', 'system', 'parts')",
                                layout.cluster));
  }
  const std::uint32_t usual_days = PERFHOST_DEFAULT_RETENTION_DAYS;
  database.write_settings(
      earlier,
      {{"version", fmt::to_string(schema_version)},
       {"retention_days", fmt::to_string(earlier.exist ? earlier.retention_days : usual_days)},
       {"cluster", layout.cluster},
       {"nodes", fmt::to_string(fmt::join(nodes, ","))},
       {"has_replicas", servers.has_replicas() ? "1" : "0"}});
}

// A table goes before those that it refers to, so a failure leaves no row without its stack.
void prune_store(Database& database) {
  const auto settings = database.open();
  // One machine with a wrong date, ours or the server, must not remove everybody's windows.
  const std::time_t server_time = database.select("SELECT toUInt32(now())").number<std::uint32_t>();
  const std::uint32_t oldest = std::min(oldest_kept(settings.retention_days),
                                        oldest_kept(settings.retention_days, server_time));
  if (oldest == 0) return;
  Parameters of_any_size;
  if (settings.server_version >= 24) of_any_size.emplace("max_partition_size_to_drop", "0");
  std::optional<Servers> servers;
  for (const auto& table : daily_tables) {
    const auto limit = table.date_column == "day"
                           ? fmt::format("toDate({})", oldest / seconds_a_day)
                           : fmt::format("toDateTime({})", oldest);
    for (auto days = database.select(fmt::format("SELECT DISTINCT toYYYYMMDD({0}) FROM $db.{1} "
                                                 "WHERE {0} < {2}",
                                                 table.date_column, table.name, limit));
         days.has_more();) {
      if (!servers) servers.emplace(database, settings.cluster, settings.nodes);
      servers->execute("ALTER TABLE $db." + servers->own_table(table.name),
                       fmt::format("DROP PARTITION {}", days.number<std::uint32_t>()), of_any_size);
    }
  }
}

std::uint64_t bytes_on_disk(Database& database, const Settings& settings) {
  auto rows = database.select(
      fmt::format("SELECT sum(bytes_on_disk) FROM {} WHERE active AND database = {}",
                  settings.cluster.empty() ? "system.parts" : "$db.disk_parts",
                  literal(database.address().database)));
  return rows.has_more() ? rows.number() : 0;
}

}  // namespace perfhost::stores::clickhouse
