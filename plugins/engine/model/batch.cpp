#include "engine/model/batch.hpp"

#include <algorithm>

namespace perfhost::model {
namespace {

// These call `visit` with the same column of each argument.
void for_each_column(auto visit, auto&... batches) {
  visit(batches.event...);
  visit(batches.thread...);
  visit(batches.location...);
  visit(batches.stack...);
  visit(batches.cpu...);
  visit(batches.time...);
  visit(batches.period...);
  visit(batches.ip...);
}

void for_each_optional_column(auto visit, auto&... batches) {
  visit(batches.core_type...);
  visit(batches.sample_count...);
  visit(batches.wait...);
  visit(batches.cut...);
  visit(batches.is_rejected...);
}

void for_each_detail(auto visit, auto&... details) {
  visit(details.record...);
  visit(details.address...);
  visit(details.address_location...);
  visit(details.physical_address...);
  visit(details.weight...);
  visit(details.latencies...);
  visit(details.data_source...);
  visit(details.transaction...);
  visit(details.cgroup...);
  visit(details.data_page_size...);
  visit(details.code_page_size...);
  visit(details.payload...);
  visit(details.flow...);
  visit(details.call_depth...);
}

}  // namespace

void Details::add_blank() {
  for_each_detail([](auto& column) { column.emplace_back(); }, *this);
  branch_offsets.push_back(branch_offsets.back());
}

void Details::resize(std::uint32_t rows) {
  for_each_detail([rows](auto& column) { column.resize(rows); }, *this);
  branch_offsets.resize(rows + 1, branch_offsets.back());
}

void Batch::make_room(std::size_t rows) {
  for_each_column([rows](auto& column) { column.resize(rows); }, *this);
}

void Batch::append(const Batch& more) {
  const std::uint32_t first = count;
  resize(count + more.count);
  for_each_column(
      [&](auto& to, const auto& from) { std::copy_n(from.data(), more.count, to.data() + first); },
      *this, more);
  for_each_optional_column(
      [](auto& to, const auto& from) { to.insert(to.end(), from.begin(), from.end()); }, *this,
      more);
}

std::uint32_t Batch::add_copy(const Batch& source, std::uint32_t row,
                              std::span<const perfhost_branch> branches) {
  const std::uint32_t copy = add_row();
  for_each_column([&](auto& to, const auto& from) { to[copy] = from[row]; }, *this, source);
  for_each_optional_column(
      [&](auto& to, const auto& from) {
        if (from.empty()) return;
        to.resize(copy);
        to.push_back(from[row]);
      },
      *this, source);
  if (source.details.empty()) return copy;
  for_each_detail([&](auto& to, const auto& from) { to.push_back(from[row]); }, details,
                  source.details);
  details.branches.insert(details.branches.end(), branches.begin(), branches.end());
  details.branch_offsets.push_back(static_cast<std::uint32_t>(details.branches.size()));
  return copy;
}

void Batch::keep_rows(const std::function<bool(std::uint32_t)>& is_kept, Batch& scratch) {
  scratch.clear();
  scratch.others = std::move(others);
  scratch.changes = std::move(changes);
  std::vector<std::uint32_t> new_rows;
  for (std::uint32_t row = 0; row < count; ++row) {
    new_rows.push_back(scratch.count);
    if (is_kept(row))
      scratch.add_copy(
          *this, row,
          details.empty() ? std::span<const perfhost_branch>() : details.branches_of(row));
  }
  new_rows.push_back(scratch.count);
  for (auto& other : scratch.others) other.next_row = new_rows[other.next_row];
  for (auto& change : scratch.changes) change.next_row = new_rows[change.next_row];
  std::swap(*this, scratch);
}

void Batch::clear() {
  count = 0;
  others.clear();
  changes.clear();
  for_each_optional_column([](auto& column) { column.clear(); }, *this);
  for_each_detail([](auto& column) { column.clear(); }, details);
  details.branch_offsets.resize(1);
  details.branches.clear();
}

perfhost_samples Batch::view() const {
  perfhost_samples samples{sizeof(perfhost_samples),
                           count,
                           event.data(),
                           numbers_of(thread.data()),
                           numbers_of(location.data()),
                           numbers_of(stack.data()),
                           cpu.data(),
                           time.data(),
                           period.data(),
                           ip.data()};
  if (!core_type.empty()) samples.core_type = core_type.data();
  if (!sample_count.empty()) samples.sample_count = sample_count.data();
  if (!wait.empty()) samples.waits = wait.data();
  samples.changes = changes.data();
  samples.change_count = changes.size();
  if (details.empty()) return samples;
  samples.address = details.address.data();
  samples.address_location = numbers_of(details.address_location.data());
  samples.physical_address = details.physical_address.data();
  samples.weight = details.weight.data();
  samples.latencies = details.latencies.data();
  samples.data_source = details.data_source.data();
  samples.transaction = details.transaction.data();
  samples.cgroup = details.cgroup.data();
  samples.data_page_size = details.data_page_size.data();
  samples.code_page_size = details.code_page_size.data();
  samples.payload = details.payload.data();
  samples.branch_offsets = details.branch_offsets.data();
  samples.branches = details.branches.data();
  return samples;
}

}  // namespace perfhost::model
