#include "engine/model/batch.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/dice.hpp"

namespace perfhost::model {
namespace {

struct BatchShape {
  bool has_optional_columns;
  bool has_details;
};

// Every value follows from `key`.
void add_keyed_row(Batch& batch, std::uint32_t key, BatchShape shape) {
  const auto row = batch.add_row();
  batch.event[row] = key + 1;
  batch.thread[row] = ThreadId(key + 2);
  batch.location[row] = LocationId(key + 3);
  batch.stack[row] = StackId(key + 4);
  batch.cpu[row] = static_cast<std::int32_t>(key + 5);
  batch.time[row] = key + 6;
  batch.period[row] = key + 7;
  batch.ip[row] = key + 8;
  if (shape.has_optional_columns) {
    batch.core_type.push_back(key + 9);
    batch.sample_count.push_back(key + 10);
    batch.cut.push_back(static_cast<Cut::Cause>(key % 4));
    batch.is_rejected.push_back(key % 2);
  }
  if (shape.has_details) {
    auto& details = batch.details;
    details.add_blank();
    details.address.back() = key + 11;
    details.weight.back() = key + 12;
    details.call_depth.back() = key + 13;
    details.branches.insert(details.branches.end(), key % 3, {.from = key});
    details.branch_offsets.back() += key % 3;
  }
}

// All that a batch says, in one list for each column.
std::vector<std::vector<std::uint64_t>> contents_of(const Batch& batch) {
  std::vector<std::vector<std::uint64_t>> lists;
  const auto add = [&](const auto& values, auto number) {
    lists.emplace_back();
    for (const auto& value : values)
      lists.back().push_back(static_cast<std::uint64_t>(std::invoke(number, value)));
  };
  const auto whole = [&](const auto&... columns) { (add(columns, std::identity()), ...); };
  const auto used = [&](const auto&... columns) {
    whole(std::span(columns).first(batch.count)...);
  };
  used(batch.event, batch.thread, batch.location, batch.stack, batch.cpu, batch.time, batch.period,
       batch.ip);
  whole(batch.core_type, batch.sample_count, batch.cut, batch.is_rejected);
  const auto& details = batch.details;
  whole(details.address, details.weight, details.call_depth, details.branch_offsets);
  add(details.branches, &perfhost_branch::from);
  add(batch.others, &OtherRecord::next_row);
  add(batch.changes, &perfhost_change::next_row);
  return lists;
}

TEST(Batch, KeepingRowsEqualsNeverAddingTheOthers) {
  Batch scratch;  // What it holds from before must not show.
  for (unsigned seed = 0; seed < 60; ++seed) {
    test::Dice dice(seed);
    const BatchShape shape{dice.one_in(2), dice.one_in(2)};
    const std::uint32_t count = seed == 0 ? 2500 : dice.below(40);
    const std::uint32_t kept_in_four = seed == 0 ? 3 : dice.below(5);
    Batch batch;
    Batch expected;
    std::vector<bool> is_kept;
    for (std::uint32_t key = 0; key <= count; ++key) {
      const auto between = dice.below(5);
      for (auto* each : {&batch, &expected}) {
        if (between == 0) each->others.push_back({.next_row = each->count});
        if (between == 1) each->changes.push_back({.next_row = each->count});
      }
      if (key == count) break;
      is_kept.push_back(dice.below(4) < kept_in_four);
      add_keyed_row(batch, key, shape);
      if (is_kept.back()) add_keyed_row(expected, key, shape);
    }
    batch.keep_rows([&](std::uint32_t row) -> bool { return is_kept.at(row); }, scratch);
    ASSERT_EQ(contents_of(batch), contents_of(expected));
  }
}

}  // namespace
}  // namespace perfhost::model
