#include "chains.hpp"

#include <algorithm>

namespace perfhost::c2c {
namespace {

void copy_cell(ColumnBuilder& to, const Column& from, std::uint32_t row) {
  from.visit(row, [&]<typename Value>(Value value) {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      to.add_text(value);
    } else if constexpr (std::is_same_v<Value, Percent>) {
      to.add_percent(value.value);
    } else {
      to.add_integer(static_cast<std::uint64_t>(value));
    }
  });
}

void copy_frames(TableBuilder& to, const Table& from, RowRange frames) {
  const auto first = static_cast<std::uint32_t>(to.parents.size());
  for (const auto& column : from.columns()) {
    auto* copy = to.find_column(column.name());
    if (copy == nullptr)
      copy =
          &to.add_column(std::string(column.name()), std::string(column.heading()), column.type());
    for (auto frame = frames.begin; frame < frames.end; ++frame) copy_cell(*copy, column, frame);
  }
  for (auto frame = frames.begin; frame < frames.end; ++frame) {
    const std::uint32_t parent = from.parent(frame);
    to.parents.push_back(parent == PERFHOST_NO_ROW ? parent : parent - frames.begin + first);
    to.continues_parent.push_back(from.continues_parent(frame) ? 1 : 0);
  }
}

// By the number in the key `cpu`, the frames of that row.
std::vector<RowRange> frames_by_cpu(const Table& grouped, std::size_t count) {
  std::vector<RowRange> frames(count);
  const auto& key = *std::ranges::find(grouped.columns(), "cpu", &Column::name);
  for (std::uint32_t row = 0; row < grouped.row_count(); ++row) {
    key.visit(row, [&]<typename Value>(Value number) {
      if constexpr (std::is_integral_v<Value>)
        frames.at(static_cast<std::size_t>(number)) = grouped.frames_of(row);
    });
  }
  return frames;
}

}  // namespace

void add_chains(TableBuilder& table, std::span<const Group> rows, Recording& recording,
                std::uint32_t event, const std::string& style) {
  if (rows.empty()) return;
  // No sort key knows our rows, so each sample has its row's number in place of its CPU.
  MeasuredSamples samples({MeasuredSamples::Measure{"accesses", "Accesses"}});
  for (std::int32_t number = 0; const auto& row : rows) {
    for (const auto* each : row.accesses)
      samples.add({event, each->thread, each->location, each->stack, number}, {1});
    ++number;
  }
  recording.group({.keys = "cpu", .chains = style}, samples, [&](const Table& grouped) {
    const auto chains = grouped.chains();
    if (!chains) return;
    if (!table.chains) {
      table.chains = std::make_unique<TableBuilder>();
      table.chain_offsets = {0};
      table.chain_layout = grouped.chain_layout();
    }
    for (const auto frames : frames_by_cpu(grouped, rows.size())) {
      copy_frames(*table.chains, *chains, frames);
      table.chain_offsets.push_back(static_cast<std::uint32_t>(table.chains->parents.size()));
    }
  });
}

}  // namespace perfhost::c2c
