#include "schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/plugin.hpp>
#include <vector>

namespace perfhost::sql {
namespace {

struct Table {
  std::string_view name;
  std::vector<std::string_view> columns;  // Integers, unless a type follows the name.
  std::string_view key = "id";
};

// docs/reference/sql.md says what each column means.
const std::vector<Table>& tables() {
  static const std::vector<Table> all = {
      {"perfhost_schema", {"version"}, "version"},
      {"recordings",
       {"id", "path TEXT", "host TEXT", "kernel_release TEXT", "architecture TEXT", "cpu TEXT",
        "command TEXT"}},
      {"recording_notes",
       {"recording_id", "position", "kind TEXT", "text TEXT", "fix TEXT"},
       "recording_id, position"},
      {"events", {"id", "recording_id", "name TEXT", "type", "config", "samples", "period"}},
      {"threads", {"id", "recording_id", "pid", "tid", "name TEXT"}},
      {"files", {"id", "recording_id", "path TEXT", "name TEXT", "build_id TEXT"}},
      {"symbols", {"id", "file_id", "name TEXT", "start", "size", "in_kernel", "inlined"}},
      {"locations", {"id", "symbol_id", "address", "source_file TEXT", "line"}},
      {"call_paths", {"id", "parent_id", "symbol_id", "depth", "is_recursive"}},
      {"call_path_costs",
       {"call_path_id", "event_id", "self_samples", "self_period", "samples", "period"},
       "call_path_id, event_id"},
      {"samples",
       {"id", "event_id", "thread_id", "location_id", "call_path_id", "time", "cpu", "period", "ip",
        "address", "weight", "data_source"}},
      {"sample_counts", {"sample_id", "samples"}, "sample_id"},
      {"branches",
       {"sample_id", "position", "from_location_id", "to_location_id", "mispredicted", "cycles"},
       "sample_id, position"},
      {"fields", {"id", "event_id", "name TEXT", "type TEXT"}},
      {"field_values",
       {"sample_id", "field_id", "position", "number", "text TEXT"},
       "sample_id, field_id, position"}};
  return all;
}

std::string definition_of(const Table& table, std::string_view integer_type) {
  auto text = fmt::format("CREATE TABLE {} (", table.name);
  for (const auto column : table.columns) {
    text += column;
    if (column.find(' ') == column.npos) text.append(" ").append(integer_type);
    text += ", ";
  }
  return fmt::format("{}PRIMARY KEY ({}))", text, table.key);
}

// A table that no other refers to can join the schema without a new version.
void add_missing_tables(Database& database) {
  for (const auto& table : tables()) {
    if (database.has_table(table.name)) continue;
    database.execute(definition_of(table, database.integer_type()));
  }
}

}  // namespace

void prepare_schema(Database& database) {
  if (database.has_table("perfhost_schema")) {
    const auto version = database.number("SELECT max(version) FROM perfhost_schema");
    if (version == schema_version) return add_missing_tables(database);
    throw Error(fmt::format(
        "the database has version {} of the schema, and this perfhost writes "
        "version {}: use {}another database",
        version, schema_version, version > schema_version ? "a newer perfhost or " : ""));
  }
  for (const auto& table : tables()) {
    if (database.has_table(table.name)) {
      throw Error(fmt::format("the database has a table '{}' that is not perfhost's", table.name));
    }
    database.execute(definition_of(table, database.integer_type()));
  }
  for (const char* view : view_definitions()) database.execute(view);
  database.execute(fmt::format("INSERT INTO perfhost_schema VALUES ({})", schema_version));
}

std::unique_ptr<Inserter> inserter_for(Database& database, std::string_view table) {
  auto columns = std::ranges::find(tables(), table, &Table::name)->columns;
  for (auto& column : columns) column = column.substr(0, column.find(' '));
  return database.inserter(table, columns);
}

}  // namespace perfhost::sql
