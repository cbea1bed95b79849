#include "tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "chains.hpp"
#include "statistics.hpp"

namespace perfhost::c2c {
namespace {

// Of the loads that have one of the counters, or with `negated` none. NaN if there are none.
double mean_cycles(const Group& group, Outcome counters, bool negated = false) {
  double sum = 0;
  double count = 0;
  for (const auto* access : group.accesses) {
    if ((access->outcome & bit(Counter::loads)) == 0 ||
        ((access->outcome & counters) != 0) == negated)
      continue;
    sum += access->cycles;
    ++count;
  }
  return count != 0 ? sum / count : NAN;
}

std::string shortened(const std::string& name) {
  constexpr std::size_t longest = 32;
  if (name.size() <= longest) return name;
  std::size_t end = longest - 3;
  while (end != 0 && (name[end] & 0xc0) == 0x80) --end;  // To the start of a character.
  return name.substr(0, end) + "...";
}

bool is_of_peers(const LineChoice& choice) { return choice.contended == any_peer; }

}  // namespace

Tables::Tables(Recording& recording, const Accesses& accesses, LineChoice choice, TableStyle style)
    : recording_(recording),
      profile_(recording.profile()),
      accesses_(accesses),
      choice_(choice),
      style_(std::move(style)),
      labels_(profile_),
      lines_(find_lines(accesses, profile_, choice)) {}

std::string Tables::address_of(std::size_t line) const {
  return fmt::format("{:#x}", lines_[line].first().address / choice_.size * choice_.size);
}

void Tables::add_counts(Rows& table) const {
  table.column("share", "Share", [&](const Row& row) {
    return share_of(row.group->counts.sum(choice_.contended), row.whole);
  });
  const auto add = [&](const CounterName& counted, const char* heading) {
    table.column(counted.name, heading,
                 [&](const Row& row) { return row.group->counts[counted.counter]; });
  };
  if (!style_.is_for_people) {
    for (const auto& each : counter_names()) add(each, each.name);
    return;
  }
  const bool peers = is_of_peers(choice_);
  add({peers ? Counter::local_peer : Counter::local_hitm, "local"}, peers ? "LclPeer" : "LclHitm");
  add({peers ? Counter::remote_peer : Counter::remote_hitm, "remote"},
      peers ? "RmtPeer" : "RmtHitm");
  add({Counter::loads, "loads"}, "Loads");
  add({Counter::stores, "stores"}, "Stores");
}

void Tables::add_cpus(Rows& table) const {
  const auto cpus = [&](const Row& row) {
    constexpr std::size_t longest = 15;
    const auto numbers = row.group->distinct(&Access::cpu);
    auto list = number_list(numbers);
    return style_.is_for_people && list.size() > longest ? fmt::format("{} CPUs", numbers.size())
                                                         : list;
  };
  table.column("cpus", "CPUs", cpus);
  constexpr std::array headings{"Nodes", "Node{CPUs loads stores}", "Node{CPUs}"};
  const int detail = std::min(style_.node_detail, 2);
  table.column("nodes", headings.at(static_cast<std::size_t>(detail)), [&](const Row& row) {
    return labels_.cpu_nodes(*row.group, detail, choice_.contended);
  });
}

void Tables::add_cycles(Rows& table) const {
  const auto add = [&](const char* name, const char* heading, Outcome counters, bool negated) {
    table.column(
        name, heading, [&](const Row& row) { return mean_cycles(*row.group, counters, negated); },
        [](double cycles) { return std::isnan(cycles) ? "-" : fmt::format("{:.0f}", cycles); });
  };
  const Outcome contended = is_of_peers(choice_) ? any_peer : any_hitm;
  constexpr Outcome local = bit(Counter::local_hitm) | bit(Counter::local_peer);
  add("local_cycles", "LclCyc", contended & local, false);
  add("remote_cycles", "RmtCyc", contended & ~local, false);
  add("other_cycles", "OthCyc", contended, true);
}

void Tables::add_tasks(Rows& table) const {
  const auto thread = [&](const Row& row) { return profile_.thread(row.group->first().thread); };
  if (style_.coalescing.pid)
    table.column("pid", "Pid", [&](const Row& row) { return thread(row).pid; });
  if (!style_.coalescing.tid) return;
  table.column("tid", "Tid", [&](const Row& row) { return thread(row).tid; });
  table.column("comm", "Command", [&](const Row& row) { return thread(row).latest_name; });
}

void Tables::add_code(Rows& table) const {
  const auto& by = style_.coalescing;
  const auto add = [&](const char* name, const char* heading, const auto& text_of) {
    table.column(name, heading, [&](const Row& row) { return text_of(row.group->first()); });
  };
  if (by.symbol) {
    add("symbol", "Symbol", [&](const Access& access) {
      auto name = labels_.function(access);
      return style_.is_for_people && !style_.has_whole_symbols ? shortened(name) : name;
    });
  }
  if (by.instruction && style_.has_source)
    add("srcline", "Source:Line",
        [&](const Access& access) { return labels_.source_line(access); });
  if (by.file) add("dso", "Object", [&](const Access& access) { return labels_.file(access); });
  if (by.instruction)
    add("code_address", "Code address",
        [](const Access& access) { return fmt::format("{:#x}", access.ip); });
}

TableBuilder Tables::of_lines() const {
  std::vector<Row> rows;
  rows.reserve(lines_.size());
  for (const auto& line : lines_)
    rows.push_back({rows.size(), &line, accesses_.totals.sum(choice_.contended)});
  Rows table("lines", rows);
  table.caption = describe_lines();
  table.column("line", "Line", &Row::line);
  add_counts(table);
  table.column("address", "Address", [&](const Row& row) { return address_of(row.line); });
  if (!style_.is_for_people || (accesses_.has_physical_addresses && labels_.knows_memory_nodes()))
    table.column("memory_nodes", "Home",
                 [&](const Row& row) { return labels_.memory_nodes(*row.group); });
  if (!style_.is_for_people || accesses_.has_physical_addresses) {
    table.column("physical_lines", "PA cnt", [&](const Row& row) {
      auto all = row.group->distinct(
          [&](const Access& each) { return each.physical_address / choice_.size; });
      all.erase(0);
      return all.size();
    });
  }
  table.column("threads", "Threads", [&](const Row& row) {
    return row.group->distinct([&](const Access& each) { return profile_.thread(each.thread).tid; })
        .size();
  });
  add_cpus(table);
  table.column("data", "Data", [&](const Row& row) { return labels_.contents(*row.group); });
  return table;
}

TableBuilder Tables::of_offsets(std::size_t first, std::size_t end) const {
  std::vector<std::vector<Group>> parts;
  std::vector<Row> rows;
  for (std::size_t line = first; line < end; ++line) {
    for (const auto& part :
         parts.emplace_back(split_line(lines_[line], profile_, choice_, style_.coalescing)))
      rows.push_back({line, &part, lines_[line].counts.sum(choice_.contended)});
  }
  Rows table("offsets", rows);
  if (style_.is_for_people) {
    table.caption = describe_line(first);
  } else {
    table.column("line", "Line", &Row::line);
    table.column("address", "Address", [&](const Row& row) { return address_of(row.line); });
  }
  table.column(
      "offset", "Offset", [&](const Row& row) { return row.group->first().address % choice_.size; },
      [](std::uint64_t offset) { return fmt::format("{:#x}", offset); });
  const auto variable = [&](const Row& row) { return labels_.variable(row.group->first()); };
  if (!style_.is_for_people ||
      std::ranges::any_of(rows, [&](const Row& row) { return !variable(row).empty(); }))
    table.column("variable", "Variable", variable);
  add_counts(table);
  add_cycles(table);
  add_tasks(table);
  add_cpus(table);
  add_code(table);
  if (style_.chains) {
    for (const auto& of_line : parts)
      add_chains(table, of_line, recording_, *accesses_.events.begin(), *style_.chains);
  }
  return table;
}

std::string Tables::describe_lines() const {
  const auto* kind = is_of_peers(choice_)                             ? "peer snoops"
                     : choice_.contended == bit(Counter::local_hitm)  ? "local HITMs"
                     : choice_.contended == bit(Counter::remote_hitm) ? "remote HITMs"
                                                                      : "HITMs";
  return fmt::format("Cache lines of {} bytes, by their share of {} {}\n\n", choice_.size,
                     accesses_.totals.sum(choice_.contended), kind);
}

std::string Tables::describe_line(std::size_t line) const {
  const auto& group = lines_[line];
  const auto share =
      share_of(group.counts.sum(choice_.contended), accesses_.totals.sum(choice_.contended));
  return fmt::format("Line {} at {}, {:.2f}%: {}\n\n", line, address_of(line), share.value,
                     labels_.contents(group));
}

}  // namespace perfhost::c2c
