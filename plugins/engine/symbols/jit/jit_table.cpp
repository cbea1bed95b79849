#include "engine/symbols/jit/jit_table.hpp"

#include <algorithm>
#include <utility>

#include "engine/symbols/jit/perf_map.hpp"

namespace perfhost::symbols {

const JitTable::Code& JitTable::keep(std::uint64_t start, std::uint32_t size, std::string_view name,
                                     std::vector<JitLine> lines, const JitPlacement& load) {
  std::string_view kept_path;
  for (auto& line : lines) {
    if (line.source.path != kept_path) kept_path = strings_.keep(line.source.path);
    line.source.path = kept_path;
  }
  const std::uint64_t room = std::max<std::uint32_t>(size, 1);
  const std::scoped_lock lock(mutex_);
  const auto after = codes_.lower_bound(start);
  const bool is_taken = start >= std::uint64_t{1} << 59 ||
                        (after != codes_.end() && after->first < start + room) ||
                        (after != codes_.begin() &&
                         std::prev(after)->first + std::prev(after)->second.symbol.size > start);
  reuses_addresses_ = reuses_addresses_ || is_taken;
  if (is_taken) start = std::exchange(spare_address_, spare_address_ + room);
  return codes_[start] = {{start, strings_.keep(name).data(), size}, std::move(lines), load};
}

void JitTable::place(Period period, std::uint64_t start, const Code& code) {
  const auto last = placements_.empty() ? Placement() : placements_.back();
  period.earliest = std::max(period.earliest, last.earliest);
  placements_.push_back(
      {period.earliest, std::max({period.earliest, period.latest, last.latest}), start, &code});
  pieces_.add(start, code.symbol.size);
}

void JitTable::add(const JitRecords& records, const Clock& clock) {
  torn_after_ = UINT64_MAX;
  for (const auto& [time, start, index, number] : records.placements) {
    if (number) {
      const auto& code = records.codes[*number];
      known_[index] = &keep(start, code.size, code.name, code.lines, {time, start, index, number});
    }
    const auto known = known_.find(index);
    if (known == known_.end()) continue;
    const auto sum = static_cast<std::int64_t>(time + static_cast<std::uint64_t>(clock.offset));
    const auto shifted = static_cast<std::uint64_t>(std::max<std::int64_t>(sum, 0));
    place(clock.period.value_or(Period{shifted, shifted}), start, *known->second);
  }
  pieces_.seal();
  if (records.is_torn) tear(0);
}

void JitTable::tear(std::uint64_t time) {
  torn_after_ = std::max(time, placements_.empty() ? 0 : placements_.back().latest);
}

void JitTable::add_perf_map(std::string_view text, const Period& written) {
  for_each_perf_map_line(text, [&](std::uint64_t start, std::uint32_t size, std::string_view name) {
    // A JVM writes all its functions again each time that it is asked to.
    auto& known = known_[start];
    if (known == nullptr || known->symbol.size != size || known->symbol.name != name)
      known = &keep(start, size, name, {});
    place(written, start, *known);
  });
  pieces_.seal();
}

std::size_t JitTable::count_by(std::uint64_t time, std::uint64_t Placement::* bound) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(placements_, time, {}, bound) -
                                  placements_.begin());
}

JitTable::Epoch JitTable::epoch_at(std::uint64_t time) const {
  constexpr std::uint64_t drift_divisor = 2000;  // NTP slews a clock by at most 500 in a million.
  std::uint64_t error = doubt_.error;
  if (error != 0) {
    const std::uint64_t distance = std::max(time, doubt_.time) - std::min(time, doubt_.time);
    error += std::min(distance / drift_divisor, UINT64_MAX - error);
  }
  return {time >= error ? count_by(time - error, &Placement::latest) : 0,
          count_by(time + std::min(error, UINT64_MAX - time), &Placement::earliest),
          // What is missing may have replaced any code.
          reuses_addresses_ && time > torn_after_};
}

std::optional<std::uint64_t> JitTable::translate(std::uint64_t address, const Epoch& epoch) const {
  const auto own_address = [&](std::size_t number) {
    const auto& placement = placements_[number];
    return placement.code->symbol.start + (address - placement.start);
  };
  const auto sure = pieces_.find(address, epoch.surely);
  if (!sure || epoch.is_in_doubt) return std::nullopt;
  // Code may run before it is written down, and then so may all that was written with it.
  const std::size_t possibly =
      std::max(epoch.possibly, count_by(placements_[*sure].earliest, &Placement::earliest));
  if (possibly != epoch.surely &&
      own_address(pieces_.find(address, possibly).value_or(*sure)) != own_address(*sure)) {
    return std::nullopt;
  }
  return own_address(*sure);
}

const JitTable::Code* JitTable::code_at(std::uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  const auto after = codes_.upper_bound(address);
  return after != codes_.begin() ? &std::prev(after)->second : nullptr;
}

std::optional<Function> JitTable::function_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr) return std::nullopt;
  return Function{code->symbol.start, code->symbol.size, {&code->symbol, 1}};
}

SourceLine JitTable::line_at(std::uint64_t address) {
  const auto* code = code_at(address);
  if (code == nullptr || code->lines.empty()) return {};
  const auto after =
      std::ranges::upper_bound(code->lines, address - code->symbol.start, {}, &JitLine::offset);
  return (after != code->lines.begin() ? std::prev(after) : after)->source;
}

}  // namespace perfhost::symbols
