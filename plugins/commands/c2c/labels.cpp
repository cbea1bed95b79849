#include "labels.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "support/row_table.hpp"

namespace perfhost::c2c {
namespace {

// An atomic operation is inlined from one of these, whose line would say nothing.
bool is_system_header(std::string_view path) {
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/") ||
         path.find("include/asm") != std::string_view::npos ||
         path.find("include/linux/atomic") != std::string_view::npos ||
         path.ends_with("/sync/atomic.rs");
}

}  // namespace

std::string number_list(const std::set<std::int32_t>& numbers) {
  std::vector<std::string> items;
  for (auto next = numbers.lower_bound(0); next != numbers.end();) {
    const std::int32_t first = *next;
    std::int32_t last = first;
    for (++next; next != numbers.end() && *next - 1 == last; ++next) ++last;
    items.push_back(first == last ? fmt::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return fmt::to_string(fmt::join(items, ","));
}

Labels::Labels(const Profile& profile) : profile_(profile) {
  for (const std::string_view item : split_list(profile.fact("memory-nodes"))) {
    const auto colon = item.find(':');
    const auto dash = item.find('-', colon);
    memory_.emplace_back(
        Range{parse_number<std::uint64_t>(item.substr(colon + 1, dash - colon - 1)),
              parse_number<std::uint64_t>(item.substr(dash + 1))},
        parse_number<std::int32_t>(item.substr(0, colon)));
  }
}

std::string Labels::variable(const Access& access) const {
  const auto data = profile_.location(access.data_location);
  const auto symbol = profile_.symbol(data.symbol);
  if (symbol.unknown) return {};
  if (data.address == symbol.start) return std::string(symbol.name);
  return fmt::format("{}+{:#x}", symbol.name, data.address - symbol.start);
}

std::string Labels::contents(const Group& line) const {
  std::vector<std::string_view> names;
  for (const auto* access : line.accesses) {
    const auto symbol = profile_.symbol(profile_.location(access->data_location).symbol);
    if (!symbol.unknown && std::ranges::count(names, symbol.name) == 0)
      names.push_back(symbol.name);
  }
  if (!names.empty()) return fmt::to_string(fmt::join(names, ", "));
  if (line.first().owner == Access::kernel) return "[kernel]";
  const auto name = profile_.file(profile_.location(line.first().data_location).file).name;
  return name.starts_with('[') ? std::string(name) : fmt::format("[{}]", name);
}

std::string Labels::function(const Access& access) const {
  const auto code = profile_.location(access.location);
  if (profile_.symbol(code.symbol).unknown) return fmt::format("{:#x}", code.address);
  return std::string(profile_.symbol(code.symbol).name);
}

std::string_view Labels::file(const Access& access) const {
  return profile_.file(profile_.location(access.location).file).name;
}

std::string Labels::source_line(const Access& access) const {
  const auto levels = profile_.expand_inlines(access.location);
  if (levels.empty()) return {};
  const auto own = std::find_if(levels.begin(), levels.end() - 1, [&](std::uint32_t level) {
    return !is_system_header(profile_.source_line(level).path);
  });
  const SourceLine source = profile_.source_line(*own);
  if (source.path.empty()) return {};
  return fmt::format("{}:{}", source.path.substr(source.path.rfind('/') + 1), source.line);
}

std::string Labels::memory_nodes(const Group& group) const {
  std::set<std::int32_t> nodes;
  for (const std::uint64_t address : group.distinct(&Access::physical_address)) {
    for (const auto& [range, node] : memory_) {
      if (address != 0 && range.contains(address)) nodes.insert(node);
    }
  }
  return number_list(nodes);
}

std::string Labels::cpu_nodes(const Group& group, int detail, Outcome contended) const {
  const auto node_of = [&](const Access& access) {
    return access.cpu >= 0 ? profile_.cpu(access.cpu).node : -1;
  };
  if (detail == 0) return number_list(group.distinct(node_of));
  std::map<std::int32_t, Group> by_node;
  for (const auto* access : group.accesses) by_node[node_of(*access)].add(*access);
  by_node.erase(-1);
  std::vector<std::string> items;
  for (const auto& [node, part] : by_node) {
    const auto cpus = part.distinct(&Access::cpu);
    const auto share = [&, &counts = part.counts](Outcome counters) {
      const std::uint64_t whole = group.counts.sum(counters);
      return whole != 0 ? fmt::format("{:.1f}%", share_of(counts.sum(counters), whole).value)
                        : "n/a";
    };
    items.push_back(detail == 1 ? fmt::format("{}{{{} {} {}}}", node, cpus.size(), share(contended),
                                              share(bit(Counter::stores)))
                                : fmt::format("{}{{{}}}", node, number_list(cpus)));
  }
  return fmt::to_string(fmt::join(items, " "));
}

}  // namespace perfhost::c2c
