// The schema. docs/reference/stores.md says what each column means.
#pragma once

#include <array>
#include <string_view>

namespace perfhost::stores::clickhouse {

struct TableDefinition {
  std::string_view name;
  std::string_view columns;
  std::string_view order;
  std::string_view shard_key;
  std::string_view date_column = {};  // Each of its days is a partition.
};

constexpr TableDefinition settings_table{"settings", "name String, value String, changed UInt64",
                                         "name, changed", "cityHash64('settings')"};

// A row refers only to rows of its own day and service, in the tables below its own.
//
// With the rows of a stack together, a row of `samples` takes a few bytes. With the outermost frame
// first, neighbours in `stacks` have most of their frames in common.
constexpr auto daily_tables = std::to_array<TableDefinition>({
    {"windows",
     "service String, time DateTime('UTC'), end_time DateTime('UTC'), id UInt64, series UInt64, "
     "writer UInt64, event String, unit String, label_names Array(String), "
     "label_values Array(String), stacks UInt64, samples UInt64, period UInt64",
     "service, time, series, id, writer", "id", "time"},
    {"samples",
     "service String, time DateTime('UTC'), writer UInt64, stack UInt64, samples UInt64, "
     "period UInt64",
     "service, toStartOfHour(time), stack, writer, time", "stack", "time"},
    {"stacks", "service String, day Date, id UInt64, frames Array(UInt64)", "service, frames", "id",
     "day"},
    {"frames",
     "service String, day Date, id UInt64, function String, file String, source String, "
     "line UInt64, parameters String, declared_in String, build_id String, address UInt64, "
     "file_kind UInt32, mode UInt32, flags UInt32",
     "service, file, function, id", "id", "day"},
});

struct ViewDefinition {
  std::string_view name;
  std::string_view query;
};

// Each may use those before it.
constexpr auto views = std::to_array<ViewDefinition>({
    {"totals",
     "SELECT time, series, service, label_values[indexOf(label_names, 'host')] AS host, event, "
     "unit, samples, period, writer FROM $db.windows ORDER BY writer LIMIT 1 BY id, time, series"},
    {"sums",
     "SELECT time, series, service, host, event, unit, stack, samples, period "
     "FROM (SELECT time, writer, service, stack, samples, period FROM $db.samples) AS written "
     "ALL INNER JOIN (SELECT time, writer, series, host, event, unit FROM $db.totals) AS counted "
     "USING (time, writer)"},
    {"labels",
     "SELECT DISTINCT series, name, value FROM $db.windows "
     "ARRAY JOIN label_names AS name, label_values AS value"},
    {"stack_frames",
     "SELECT stack, depth, function, file, source, line, bitAnd(flags, 1) AS inlined "
     "FROM (SELECT id AS stack, frame, length(frames) - place AS depth "
     "FROM (SELECT id, frames FROM $db.stacks LIMIT 1 BY id) "
     "ARRAY JOIN frames AS frame, arrayEnumerate(frames) AS place) AS places "
     "ALL INNER JOIN (SELECT id AS frame, function, file, source, line, flags FROM $db.frames "
     "LIMIT 1 BY id) AS named USING frame"},
});

}  // namespace perfhost::stores::clickhouse
