#include "selection.hpp"

#include <fmt/format.h>

#include <perfhost/options.hpp>
#include <perfhost/suggest.hpp>
#include <span>

#include "system/sysfs.hpp"

namespace perfhost::trace {

void Selection::add(std::string_view list, const CallTable& table) {
  const auto items = split_list(list);
  if (items.empty()) throw UsageError("expected a system call or a tracepoint");
  earlier_events_ = events_.size();
  bool refuses = false;  // As in perf and strace, a '!' holds for the rest of the list.
  for (auto item : items) {
    if (item.find(':') != std::string::npos) {
      events_.push_back({item});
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

void Selection::add_filter(std::string_view filter) {
  if (earlier_events_ == events_.size())
    throw UsageError(
        "it must follow an -e that names a tracepoint, such as syscalls:sys_enter_read");
  for (auto& event : std::span(events_).subspan(earlier_events_)) {
    event.filter = event.filter.empty() ? std::string(filter)
                                        : fmt::format("({}) && ({})", event.filter, filter);
  }
}

void Selection::add_faults(std::string_view kind) {
  if (kind != "maj" && kind != "min" && kind != "all")
    throw UsageError(fmt::format("expected maj, min or all, not '{}'", kind));
  faults_ = {faults_.major || kind != "min", faults_.minor || kind != "maj"};
}

bool Selection::has_calls() const {
  return wants_calls_.value_or((events_.empty() && !faults_.any()) || !named_.empty() ||
                               !refused_.empty());
}

bool Selection::has(const CallType& type) const {
  return has_calls() && !refused_.contains(type.name) &&
         (named_.empty() || named_.contains(type.name));
}

}  // namespace perfhost::trace
