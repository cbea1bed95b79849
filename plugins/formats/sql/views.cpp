// Each is written once, in the SQL that SQLite and PostgreSQL share.
#include <array>

#include "schema.hpp"

namespace perfhost::sql {
namespace {

constexpr std::array views = {
    R"(CREATE VIEW named_samples AS
SELECT s.id, e.recording_id, e.name AS event, s.time, s.cpu, t.pid, t.tid, t.name AS thread,
       f.name AS file, y.name AS symbol, l.source_file, l.line, s.period, s.call_path_id
FROM samples s
JOIN events e ON e.id = s.event_id
JOIN threads t ON t.id = s.thread_id
JOIN locations l ON l.id = s.location_id
JOIN symbols y ON y.id = l.symbol_id
JOIN files f ON f.id = y.file_id)",

    R"(CREATE VIEW named_fields AS
SELECT v.sample_id, e.recording_id, e.name AS event, f.name AS field, v.position, v.number, v.text
FROM field_values v
JOIN fields f ON f.id = v.field_id
JOIN events e ON e.id = f.event_id)",

    R"(CREATE VIEW thread_costs AS
SELECT e.recording_id, e.name AS event, t.pid, t.tid, t.name AS thread, c.samples, c.period,
       100.0 * c.period / nullif(e.period, 0) AS percent
FROM (SELECT event_id, thread_id, sum(coalesce(n.samples, 1)) AS samples, sum(period) AS period
      FROM samples s LEFT JOIN sample_counts n ON n.sample_id = s.id
      GROUP BY event_id, thread_id) c
JOIN events e ON e.id = c.event_id
JOIN threads t ON t.id = c.thread_id)",

    R"(CREATE VIEW symbol_costs AS
SELECT e.recording_id, e.name AS event, f.name AS file, y.name AS symbol, y.inlined,
       c.self_samples, c.self_period, 100.0 * c.self_period / nullif(e.period, 0) AS self_percent,
       c.samples, c.period, 100.0 * c.period / nullif(e.period, 0) AS percent, c.symbol_id
FROM (SELECT event_id, symbol_id,
             sum(self_samples) AS self_samples, sum(self_period) AS self_period,
             sum(samples * (1 - is_recursive)) AS samples, sum(period * (1 - is_recursive)) AS period
      FROM call_path_costs JOIN call_paths ON id = call_path_id
      GROUP BY event_id, symbol_id) c
JOIN events e ON e.id = c.event_id
JOIN symbols y ON y.id = c.symbol_id
JOIN files f ON f.id = y.file_id)",

    R"(CREATE VIEW line_costs AS
SELECT e.recording_id, e.name AS event, c.source_file, c.line, c.samples, c.period,
       100.0 * c.period / nullif(e.period, 0) AS percent
FROM (SELECT event_id, source_file, line, sum(coalesce(n.samples, 1)) AS samples,
             sum(period) AS period
      FROM samples s JOIN locations l ON l.id = s.location_id
      LEFT JOIN sample_counts n ON n.sample_id = s.id
      GROUP BY event_id, source_file, line) c
JOIN events e ON e.id = c.event_id)",

    R"(CREATE VIEW calls AS
SELECT e.recording_id, e.name AS event, a.name AS caller, b.name AS callee, c.samples, c.period,
       100.0 * c.period / nullif(e.period, 0) AS percent, c.caller_id, c.callee_id
FROM (SELECT event_id, above.symbol_id AS caller_id, p.symbol_id AS callee_id,
             sum(samples) AS samples, sum(period) AS period
      FROM call_path_costs
      JOIN call_paths p ON p.id = call_path_id
      JOIN call_paths above ON above.id = p.parent_id
      WHERE p.is_recursive = 0
      GROUP BY event_id, above.symbol_id, p.symbol_id) c
JOIN events e ON e.id = c.event_id
JOIN symbols a ON a.id = c.caller_id
JOIN symbols b ON b.id = c.callee_id)",

    R"(CREATE VIEW stacks AS
SELECT e.recording_id, e.name AS event, c.call_path_id,
       c.self_samples AS samples, c.self_period AS period,
       (WITH RECURSIVE walk(parent_id, names) AS (
          SELECT p.parent_id, y.name FROM call_paths p JOIN symbols y ON y.id = p.symbol_id
          WHERE p.id = c.call_path_id
          UNION ALL
          SELECT p.parent_id, y.name || ';' || walk.names
          FROM walk JOIN call_paths p ON p.id = walk.parent_id JOIN symbols y ON y.id = p.symbol_id)
        SELECT names FROM walk WHERE parent_id IS NULL) AS stack
FROM call_path_costs c
JOIN events e ON e.id = c.event_id
WHERE c.self_samples > 0)"};

}  // namespace

std::span<const char* const> view_definitions() { return views; }

}  // namespace perfhost::sql
