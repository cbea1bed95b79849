#include "engine/query/wall-time/wait_sites.hpp"

#include <algorithm>

#include "engine/query/wall-time/wait_names.hpp"
#include "engine/symbols/store/named_places.hpp"

namespace perfhost::query {

// For a wait whose stack could not be had.
StackId WaitSites::stand_in() {
  auto& catalog = source_.catalog();
  auto names = std::make_unique<symbols::NamedPlaces>();
  const symbols::NamedPlaces::Name name{"[stack not sampled]"};
  const std::uint64_t address = names->add({&name, 1});
  const FileId file = catalog.files.add({"[wait]", "[wait]", std::move(names)});
  return catalog.stacks.callee(no_stack, catalog.intern({address, file, PERFHOST_MODE_USER}));
}

// Of the frames that are the most the program's own, the innermost.
StackId WaitSites::own_part(StackId stack) {
  const auto& catalog = source_.catalog();
  auto& names = source_.names();
  StackId best = stack;
  auto best_owner = Owner::scheduler;
  for (; stack != no_stack && best_owner != Owner::program; stack = catalog.stacks[stack].caller) {
    const LocationId location = catalog.stacks[stack].label;
    const auto& file = catalog.files[catalog.locations[location].file];
    if (file.cut) break;
    const auto& symbol = names.symbol(names.symbol_of(location));
    const auto owner =
        owner_of({symbol.name, file.name, file.is_added ? names.source_line(location).path : "",
                  symbol.mode != PERFHOST_MODE_USER});
    if (owner <= best_owner) continue;
    best = stack;
    best_owner = owner;
  }
  return best;
}

StackId WaitSites::interrupt_in(StackId stack) {
  auto& stacks = source_.catalog().stacks;
  auto& names = source_.names();
  std::vector<LocationId> frames;
  for (; stack != no_stack; stack = stacks[stack].caller) {
    const auto& symbol = names.symbol(names.symbol_of(stacks[stack].label));
    if (symbol.mode == PERFHOST_MODE_USER) break;
    if (!frames.empty() || !is_of_scheduler(symbol.name)) frames.push_back(stacks[stack].label);
    if (!enters_interrupt(symbol.name)) continue;
    StackId own = no_stack;
    std::for_each(frames.rbegin(), frames.rend(),
                  [&](LocationId frame) { own = stacks.callee(own, frame); });
    return own;
  }
  return no_stack;
}

WaitSites::Site WaitSites::examine(StackId stack) {
  const auto& catalog = source_.catalog();
  auto& names = source_.names();
  Site site{.stack = stack != no_stack ? own_part(stack) : stand_in(),
            .interrupt = interrupt_in(stack)};
  site.location = catalog.stacks[site.stack].label;
  site.address = catalog.locations[site.location].shown_address();
  for (auto rest = site.interrupt != no_stack ? site.interrupt : stack; rest != no_stack;
       rest = catalog.stacks[rest].caller) {
    const auto& symbol = names.symbol(names.symbol_of(catalog.stacks[rest].label));
    if (symbol.mode == PERFHOST_MODE_USER) break;
    // A page may come from a disk, and under a lock.
    const std::uint32_t own = reason_to_wait_in(symbol.name);
    if (site.reason == PERFHOST_REASON_UNKNOWN || own == PERFHOST_REASON_PAGE_FAULT)
      site.reason = own;
    if (site.reason_of_woken == PERFHOST_REASON_UNKNOWN)
      site.reason_of_woken = reason_to_be_woken_by(symbol.name);
  }
  return site;
}

const WaitSites::Site& WaitSites::at(StackId stack) {
  const auto known = sites_.find(stack);
  return known != sites_.end() ? known->second : sites_[stack] = examine(stack);
}

// A poll and a futex serve many ends, which the waker tells apart.
std::uint32_t WaitSites::reason_for(StackId waiter, StackId waker) {
  if (waiter == no_stack) return PERFHOST_REASON_UNKNOWN;
  const std::uint32_t own = at(waiter).reason;
  const std::uint32_t told = waker != no_stack ? at(waker).reason_of_woken : 0;
  const bool is_vague = own == PERFHOST_REASON_UNKNOWN || own == PERFHOST_REASON_POLL;
  const bool is_no_lock = own == PERFHOST_REASON_LOCK &&
                          (told == PERFHOST_REASON_SLEEP || told == PERFHOST_REASON_CHILD);
  return told != PERFHOST_REASON_UNKNOWN && (is_vague || is_no_lock) ? told : own;
}

}  // namespace perfhost::query
