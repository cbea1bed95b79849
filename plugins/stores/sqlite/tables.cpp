#include "tables.hpp"

#include <fmt/format.h>

#include "stores/common/schema.hpp"
#include "support/printable.hpp"

namespace perfhost::stores::sqlite {

namespace {

constexpr std::uint32_t application_id = 0x70687374;  // "phst"

// Rows refer to each other by small ids, which take a third of the room of the hashes.
constexpr auto table_definitions = R"(
CREATE TABLE settings (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE frames (
  id INTEGER PRIMARY KEY, hash INTEGER NOT NULL UNIQUE,
  function TEXT NOT NULL, file TEXT NOT NULL, source TEXT NOT NULL, line INTEGER NOT NULL,
  parameters TEXT NOT NULL, declared_in TEXT NOT NULL, build_id TEXT NOT NULL,
  address INTEGER NOT NULL, file_kind INTEGER NOT NULL, mode INTEGER NOT NULL,
  flags INTEGER NOT NULL);
CREATE TABLE stacks (id INTEGER PRIMARY KEY, hash INTEGER NOT NULL UNIQUE, frames TEXT NOT NULL);
CREATE TABLE series (
  id INTEGER PRIMARY KEY, hash INTEGER NOT NULL UNIQUE, event TEXT NOT NULL, unit TEXT NOT NULL);
CREATE TABLE labels (
  series INTEGER, name TEXT, value TEXT NOT NULL, PRIMARY KEY (series, name)) WITHOUT ROWID;
CREATE TABLE windows (
  part INTEGER PRIMARY KEY, id INTEGER NOT NULL, time INTEGER NOT NULL, end_time INTEGER NOT NULL,
  series INTEGER NOT NULL, stacks INTEGER NOT NULL, samples INTEGER NOT NULL,
  period INTEGER NOT NULL);
CREATE INDEX windows_by_time ON windows (time, id);
CREATE TABLE samples (
  part INTEGER, stack INTEGER, samples INTEGER NOT NULL, period INTEGER NOT NULL,
  PRIMARY KEY (part, stack)) WITHOUT ROWID;

CREATE VIEW totals AS
SELECT datetime(time, 'unixepoch') AS time, series,
  ifnull((SELECT value FROM labels WHERE labels.series = series.id AND name = 'service'), '')
    AS service,
  ifnull((SELECT value FROM labels WHERE labels.series = series.id AND name = 'host'), '') AS host,
  event, unit, samples, period, part
FROM windows JOIN series ON series.id = windows.series;

CREATE VIEW sums AS
SELECT time, series, service, host, event, unit, stack, samples.samples, samples.period
FROM totals JOIN samples USING (part);

CREATE VIEW stack_frames AS
SELECT stacks.id AS stack, json_array_length(stacks.frames) - 1 - entry.key AS depth,
  function, file, source, line, flags & 1 AS inlined
FROM stacks, json_each(stacks.frames) AS entry JOIN frames ON frames.id = entry.value;
)";

bool is_empty(const Connection& connection) {
  return connection.number("SELECT count(*) FROM sqlite_master") == 0;
}

void require_store(const Connection& connection) {
  const auto name = printable(connection.name());
  if (connection.number("PRAGMA application_id") != application_id) {
    throw Error(name + (is_empty(connection) ? " is empty: nothing has been stored in it yet"
                                             : " is a database, but no store of profiles"));
  }
  require_known_version(connection.number("PRAGMA user_version"), name);
}

}  // namespace

void begin_reading(const Connection& connection) {
  connection.execute("BEGIN");
  require_store(connection);
}

void begin_changing(const Connection& connection) {
  connection.execute("BEGIN IMMEDIATE");
  require_store(connection);
}

void begin_creating(const Connection& connection) {
  // So that the file shrinks as it is pruned. This cannot be set in a transaction.
  if (is_empty(connection)) connection.execute("PRAGMA auto_vacuum = FULL");
  connection.execute("BEGIN IMMEDIATE");
  if (is_empty(connection)) {
    connection.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}; {}",
                                   application_id, schema_version, table_definitions));
    set_retention_days(connection, PERFHOST_DEFAULT_RETENTION_DAYS);
  }
  require_store(connection);
}

std::uint32_t retention_days(const Connection& connection) {
  return static_cast<std::uint32_t>(
      connection.number("SELECT value FROM settings WHERE name = 'retention_days'"));
}

void set_retention_days(const Connection& connection, std::uint32_t days) {
  Statement(connection, "REPLACE INTO settings VALUES ('retention_days', ?)").with(days).run();
}

void remove_before(const Connection& connection, std::uint32_t second) {
  if (Statement(connection, "SELECT 1 FROM windows WHERE time < ? LIMIT 1").with(second).run() == 0)
    return;
  connection.execute(fmt::format(R"(
    DELETE FROM samples WHERE part IN (SELECT part FROM windows WHERE time < {0});
    DELETE FROM windows WHERE time < {0};
    DELETE FROM series WHERE id NOT IN (SELECT series FROM windows);
    DELETE FROM labels WHERE series NOT IN (SELECT id FROM series);
    DELETE FROM stacks WHERE id NOT IN (SELECT stack FROM samples);
    DELETE FROM frames WHERE id NOT IN (SELECT value FROM stacks, json_each(stacks.frames));)",
                                 second));
}

}  // namespace perfhost::stores::sqlite
