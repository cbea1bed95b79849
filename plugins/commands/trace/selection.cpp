#include "selection.hpp"

#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>

#include "system/sysfs.hpp"

namespace perfhost::trace {

void Selection::add(std::string_view list, const CallTable& table) {
  const auto items = split_list(list);
  if (items.empty()) throw UsageError("expected a system call or a tracepoint");
  bool refuses = false;  // As in perf and strace, a '!' holds for the rest of the list.
  for (auto item : items) {
    if (item.find(':') != std::string::npos) {
      events_.push_back(item);
      continue;
    }
    if (item.starts_with('!')) {
      refuses = true;
      item.erase(0, 1);
    }
    std::set<std::string> matched;
    std::set<std::string> others;
    for (const auto& [key, type] : table.all()) {
      const bool matches =
          item == "file" ? type.takes(Kind::path) : kernel::matches_glob(item, type.name);
      (matches ? matched : others).insert(type.name);
    }
    if (matched.empty()) {
      throw UsageError(unknown_name_message(
          "system call", item, std::vector<std::string>(others.begin(), others.end())));
    }
    (refuses ? refused_ : named_).merge(matched);
  }
}

bool Selection::has_calls() const {
  return wants_calls_.value_or(events_.empty() || !named_.empty() || !refused_.empty());
}

bool Selection::has(const CallType& type) const {
  return has_calls() && !refused_.contains(type.name) &&
         (named_.empty() || named_.contains(type.name));
}

}  // namespace perfhost::trace
