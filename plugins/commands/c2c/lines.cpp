#include "lines.hpp"

#include <algorithm>
#include <map>
#include <perfhost/suggest.hpp>

#include "shared_memory.hpp"

namespace perfhost::c2c {
namespace {

// The accesses to one line at one address of one process.
using Run = std::span<const Access>;

void for_each_run(Run all, std::uint64_t line_size, const auto& visit) {
  while (!all.empty()) {
    const auto end = std::ranges::find_if(all, [&](const Access& each) {
      return each.owner != all[0].owner || each.address / line_size != all[0].address / line_size;
    });
    visit(Run(all.begin(), end));
    all = {end, all.end()};
  }
}

}  // namespace

std::vector<Group> find_lines(const Accesses& accesses, const Profile& profile,
                              const LineChoice& choice) {
  std::vector<Group> lines;
  SharedMemory shared(accesses, profile, choice.size);
  // A process that only writes a line sees no contention itself, but joins another's.
  for (const bool starts_lines : {true, false}) {
    for_each_run(accesses.all, choice.size, [&](Run run) {
      const bool is_wanted = choice.shows_all || std::ranges::any_of(run, [&](const Access& each) {
                               return (each.outcome & choice.contended) != 0;
                             });
      if (is_wanted != starts_lines) return;
      const auto known = shared.find(run);
      if (!known && !starts_lines) return;
      const std::size_t index = known.value_or(lines.size());
      if (!known) lines.emplace_back();
      shared.remember(run, index);
      for (const auto& access : run) lines[index].add(access);
    });
  }
  constexpr std::uint64_t least_share = 1000;  // One in so many.
  const std::uint64_t total = accesses.totals.sum(choice.contended);
  std::erase_if(lines, [&](const Group& line) {
    return !choice.shows_all && line.counts.sum(choice.contended) * least_share < total;
  });
  std::ranges::stable_sort(lines, std::greater(), [&](const Group& line) {
    return std::tuple(line.counts.sum(choice.contended), line.counts[Counter::stores],
                      line.counts[Counter::records]);
  });
  return lines;
}

Coalescing Coalescing::parse(std::string_view list) {
  const std::map<std::string, bool Coalescing::*> fields = {
      {"pid", &Coalescing::pid},       {"tid", &Coalescing::tid},
      {"cpu", &Coalescing::cpu},       {"iaddr", &Coalescing::instruction},
      {"symbol", &Coalescing::symbol}, {"dso", &Coalescing::file}};
  Coalescing chosen{.instruction = false, .symbol = false, .file = false};
  for (const auto& name : split_list(list)) {
    if (!fields.contains(name))
      throw Error(
          unknown_name_message("field", name, {"pid", "tid", "cpu", "iaddr", "symbol", "dso"}));
    chosen.*fields.at(name) = true;
  }
  chosen.pid = chosen.pid || chosen.tid;
  chosen.symbol = chosen.symbol || chosen.instruction;
  chosen.file = chosen.file || chosen.symbol;
  return chosen;
}

std::vector<Group> split_line(const Group& line, const Profile& profile, const LineChoice& choice,
                              const Coalescing& by) {
  const auto key_of = [&](const Access& access) {
    const auto thread = by.pid ? profile.thread(access.thread) : Thread{};
    const auto code = by.file ? profile.location(access.location) : Location{};
    return std::tuple(access.address % choice.size, thread.pid, by.tid ? thread.tid : 0,
                      by.cpu ? access.cpu : 0, code.file, by.instruction ? code.address : 0,
                      by.symbol ? code.symbol : 0);
  };
  std::map<decltype(key_of(line.first())), Group> by_key;
  for (const auto* access : line.accesses) by_key[key_of(*access)].add(*access);
  std::vector<Group> rows;
  for (auto& [key, row] : by_key) {
    if (choice.shows_all || row.counts.sum(choice.contended | bit(Counter::stores)) != 0)
      rows.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows, {}, [&](const Group& row) {
    return std::tuple(row.first().address % choice.size, ~row.counts.sum(choice.contended),
                      ~row.counts[Counter::stores]);
  });
  return rows;
}

}  // namespace perfhost::c2c
