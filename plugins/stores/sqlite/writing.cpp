#include "writing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "stores/common/schema.hpp"
#include "stores/common/window_rows.hpp"
#include "tables.hpp"

namespace perfhost::stores::sqlite {

namespace {

// Gives the id of the row of a frame, stack or series, and adds the row if it is not there.
class RowIds {
 public:
  RowIds(const Connection& connection, const StoredProfile& profile, const ContentIds& hashes)
      : connection_(connection), profile_(profile), hashes_(hashes) {}

  std::uint64_t series(std::uint32_t index) {
    const std::uint64_t hash = hashes_.series[index];
    if (const std::uint64_t known = find_series_.with(hash).run()) return known;
    const auto& added = profile_.series[index];
    const std::uint64_t id = insert(add_series_.with(hash, added.event, added.unit));
    for (const auto& [name, value] : added.labels) add_label_.with(id, name, value).run();
    return id;
  }

  std::uint64_t stack(std::uint32_t index) {
    const std::uint64_t hash = hashes_.stacks[index];
    if (const std::uint64_t known = find_stack_.with(hash).run()) return known;
    std::vector<std::uint64_t> frames;
    for (const std::uint32_t each : profile_.stack(index)) {
      if (frame_ids_[each] == 0) frame_ids_[each] = frame(each);
      frames.push_back(frame_ids_[each]);
    }
    std::ranges::reverse(frames);
    return insert(add_stack_.with(hash, fmt::format("[{}]", fmt::join(frames, ","))));
  }

  std::uint64_t insert(Statement& statement) const {
    statement.run();
    return static_cast<std::uint64_t>(sqlite3_last_insert_rowid(connection_.get()));
  }

 private:
  std::uint64_t frame(std::uint32_t index) {
    const std::uint64_t hash = hashes_.frames[index];
    if (const std::uint64_t known = find_frame_.with(hash).run()) return known;
    const auto& added = profile_.frames[index];
    return insert(add_frame_.with(hash, added.function, added.file, added.source, added.line,
                                  added.parameters, added.declared_in, added.build_id,
                                  added.address, added.file_kind, added.mode, added.flags));
  }

  const Connection& connection_;
  const StoredProfile& profile_;
  const ContentIds& hashes_;
  std::vector<std::uint64_t> frame_ids_ = std::vector<std::uint64_t>(profile_.frames.size());
  Statement find_series_{connection_, "SELECT id FROM series WHERE hash = ?"};
  Statement find_stack_{connection_, "SELECT id FROM stacks WHERE hash = ?"};
  Statement find_frame_{connection_, "SELECT id FROM frames WHERE hash = ?"};
  Statement add_series_{connection_, "INSERT INTO series VALUES (NULL,?,?,?)"};
  Statement add_label_{connection_, "INSERT INTO labels VALUES (?,?,?)"};
  Statement add_stack_{connection_, "INSERT INTO stacks VALUES (NULL,?,?)"};
  Statement add_frame_{connection_, "INSERT INTO frames VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?)"};
};

}  // namespace

WindowOutcome write_window(const Connection& connection, const Window& window) {
  const WindowRows rows(window);
  if (rows.start < oldest_kept(retention_days(connection))) return WindowOutcome::expired;
  Statement find(connection, "SELECT 1 FROM windows WHERE time = ? AND id = ? LIMIT 1");
  if (find.with(rows.start, window.id).run() != 0) return WindowOutcome::known;

  RowIds ids(connection, window.profile, rows.ids);
  Statement add_part(connection, "INSERT INTO windows VALUES (NULL,?,?,?,?,?,?,?)");
  Statement add_row(connection, "INSERT INTO samples VALUES (?,?,?,?)");
  for (const auto& part : rows.parts) {
    const std::uint64_t part_id =
        ids.insert(add_part.with(window.id, rows.start, rows.end, ids.series(part.series),
                                 part.rows.size(), part.samples, part.period));
    // In the order of the key, which leaves the pages full.
    std::map<std::uint64_t, const WindowRows::Row*> by_stack;
    for (const auto& row : part.rows) by_stack.emplace(ids.stack(row.stack), &row);
    for (const auto& [stack, row] : by_stack)
      add_row.with(part_id, stack, row->samples, row->period).run();
  }
  return WindowOutcome::stored;
}

}  // namespace perfhost::stores::sqlite
