#include "writer.hpp"

#include <fmt/format.h>

#include <random>

#include "stores/common/schema.hpp"
#include "support/ids.hpp"
#include "support/label_names.hpp"

namespace perfhost::stores::clickhouse {

namespace {

constexpr std::size_t most_remembered = 400'000;  // Which take 4 MB.

std::string_view service_of(const StoredProfile& profile, const WindowRows::Part& part) {
  return profile.series[part.series].label(label_names::service);
}

}  // namespace

WindowOutcome Writer::write(const Window& window) {
  const WindowRows rows(window);
  const auto settings = database_.open();
  if (rows.start < oldest_kept(settings.retention_days)) return WindowOutcome::expired;
  if (rows.parts.empty()) return WindowOutcome::stored;
  if (is_stored(window, rows)) return WindowOutcome::known;

  // The store may have been made anew, or pruned by another setting.
  if (std::exchange(settings_changed_, settings.changed) != settings.changed) sent_.clear();
  send_stacks(window.profile, rows);
  if (rows.start <= std::exchange(latest_start_, rows.start)) {
    std::random_device random;
    run_ = pack(random(), random());
  }
  send_sums(window, rows);
  return WindowOutcome::stored;
}

bool Writer::is_stored(const Window& window, const WindowRows& rows) {
  return database_
      .select(fmt::format("SELECT id FROM $db.windows WHERE service = {} AND time = toDateTime({}) "
                          "AND id = {} LIMIT 1",
                          literal(service_of(window.profile, rows.parts.front())), rows.start,
                          window.id))
      .has_more();
}

void Writer::send_stacks(const StoredProfile& profile, const WindowRows& rows) {
  const auto day = static_cast<std::uint16_t>(rows.start / seconds_a_day);
  Sent sending;
  RowWriter stacks;
  RowWriter frames;
  std::vector<std::uint64_t> frame_ids;
  for (const auto& part : rows.parts) {
    const auto service = service_of(profile, part);
    const auto scope = ContentHash().add(service).add(day);
    const auto is_new = [&](std::uint64_t id) {
      const std::uint64_t digest = ContentHash(scope).add(id).value();
      return !sent_.contains(digest) && sending.insert(digest).second;
    };
    for (const auto& row : part.rows) {
      if (!is_new(rows.ids.stacks[row.stack])) continue;
      frame_ids.clear();
      for (const std::uint32_t index : profile.stack(row.stack)) {
        const auto& frame = profile.frames[index];
        frame_ids.push_back(rows.ids.frames[index]);
        if (!is_new(frame_ids.back())) continue;
        frames.add_row(service, day, frame_ids.back(), frame.function, frame.file, frame.source,
                       frame.line, frame.parameters, frame.declared_in, frame.build_id,
                       frame.address, frame.file_kind, frame.mode, frame.flags);
      }
      std::ranges::reverse(frame_ids);
      stacks.add_row(service, day, rows.ids.stacks[row.stack], frame_ids);
    }
  }
  database_.insert(
      "frames (service, day, id, function, file, source, line, parameters, declared_in, build_id, "
      "address, file_kind, mode, flags)",
      frames);
  database_.insert("stacks (service, day, id, frames)", stacks);
  if (sent_.size() + sending.size() > most_remembered) sent_.clear();
  sent_.insert(sending.begin(), sending.end());
}

void Writer::send_sums(const Window& window, const WindowRows& rows) {
  RowWriter samples;
  RowWriter windows;
  for (const auto& part : rows.parts) {
    const auto service = service_of(window.profile, part);
    const std::uint64_t series_id = rows.ids.series[part.series];
    const std::uint64_t writer = ContentHash().add(run_).add(series_id).value();
    for (const auto& row : part.rows)
      samples.add_row(service, rows.start, writer, rows.ids.stacks[row.stack], row.samples,
                      row.period);
    const auto& series = window.profile.series[part.series];
    std::vector<std::string_view> names;
    std::vector<std::string_view> values;
    for (const auto& [name, value] : series.labels) {
      names.emplace_back(name);
      values.emplace_back(value);
    }
    windows.add_row(service, rows.start, rows.end, window.id, series_id, writer, series.event,
                    series.unit, names, values, std::uint64_t{part.rows.size()}, part.samples,
                    part.period);
  }
  database_.insert("samples (service, time, writer, stack, samples, period)", samples);
  database_.insert(
      "windows (service, time, end_time, id, series, writer, event, unit, label_names, "
      "label_values, stacks, samples, period)",
      windows);
}

}  // namespace perfhost::stores::clickhouse
