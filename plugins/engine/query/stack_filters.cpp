#include "engine/query/stack_filters.hpp"

#include <algorithm>
#include <utility>

#include "engine/query/recording.hpp"

namespace perfhost::query {

StackFilters::Filter::~Filter() {
  if (was_created && plugin.table.destroy != nullptr) plugin.table.destroy(state);
}

StackFilters::StackFilters(Recording& recording)
    : source_(recording.source()), profile_(recording.profile()) {
  for (const bool only_chooses : {true, false}) {
    for (const auto& [name, argument] : source_.settings().stack_filters) {
      auto plugin = source_.host().load<perfhost_stack_filter>(PERFHOST_STACK_FILTER_1, name);
      if (((plugin.table.flags & PERFHOST_STACK_FILTER_ONLY_CHOOSES) != 0) == only_chooses)
        add(std::move(plugin), argument);
    }
  }
}

void StackFilters::add(Loaded<perfhost_stack_filter> plugin, const std::string& argument) {
  auto& filter = filters_.emplace_back(std::move(plugin));
  filter.setup = {.size = sizeof(filter.setup),
                  .argument = argument.c_str(),
                  .host = source_.host().get(),
                  .profile = profile_,
                  .self = this,
                  .make_frame = [](void* self, perfhost_string name, std::uint32_t* location) {
                    return guarded([&] {
                      *location = static_cast<StackFilters*>(self)->make_frame(view(name));
                    });
                  }};
  if (const auto create = filter.plugin.table.create) {
    const auto [code, message] = create(&filter.setup, &filter.state);
    const std::string cause = message != nullptr ? message : "it failed";
    if (code == UsageError::status)
      throw UsageError("option --" + filter.plugin.name + ": " + cause);
    if (code != 0) filter.plugin.fail(cause, code);
  }
  filter.was_created = true;
}

LocationId StackFilters::make_frame(std::string_view name) {
  auto& catalog = source_.catalog();
  if (!made_up_file_) {
    auto names = std::make_unique<symbols::NamedPlaces>();
    made_up_names_ = names.get();
    made_up_file_ = catalog.files.add({"[filter]", "[filter]", std::move(names)});
  }
  const symbols::NamedPlaces::Name whole{name};
  return catalog.intern({made_up_names_->add({&whole, 1}), *made_up_file_, PERFHOST_MODE_USER});
}

void StackFilters::spell_out(LocationId location, StackId stack) {
  auto& names = source_.names();
  const auto& stacks = source_.catalog().stacks;
  const auto add_levels = [&](LocationId recorded) {
    const auto expansion = names.expand_inlines(recorded);
    if (expansion.first != recorded) recorded_[expansion.first] = recorded;
    for (std::uint32_t number = 0; number < expansion.count; ++number)
      levels_.push_back(expansion.level(number));
  };
  levels_.clear();
  add_levels(location);
  // A precise sample lies a little before the top of its stack. A stack may also lack the kernel.
  if (stack != no_stack && names.symbol_of(stacks[stack].label) == names.symbol_of(location))
    stack = stacks[stack].caller;
  for (; stack != no_stack; stack = stacks[stack].caller) add_levels(stacks[stack].label);
}

// Where all the functions of a recorded location are left, it stands for them again.
StackFilters::Verdict StackFilters::intern(std::span<const std::uint32_t> levels, bool has_stack) {
  auto& catalog = source_.catalog();
  std::vector<LocationId> frames;
  while (!levels.empty()) {
    frames.emplace_back(levels.front());
    std::size_t taken = 1;
    if (const auto whole = recorded_.find(levels.front()); whole != recorded_.end()) {
      const std::size_t count = source_.names().expand_inlines(whole->second).count;
      while (taken < std::min(count, levels.size()) && levels[taken] == levels.front() + taken)
        ++taken;
      if (taken == count) frames.back() = whole->second;
      if (taken != count) taken = 1;
    }
    levels = levels.subspan(taken);
  }
  Verdict verdict{frames.front(), no_stack};
  if (!has_stack) return verdict;
  std::for_each(frames.rbegin(), frames.rend(), [&](LocationId frame) {
    verdict.stack = catalog.stacks.callee(verdict.stack, frame);
  });
  return verdict;
}

StackFilters::Verdict StackFilters::judge(LocationId location, StackId stack) {
  spell_out(location, stack);
  const std::uint32_t* levels = levels_.data();
  auto count = static_cast<std::uint32_t>(levels_.size());
  for (const auto& filter : filters_) {
    filter.plugin.call(&perfhost_stack_filter::filter, filter.state, &levels, &count);
    if (count == 0) return {location, stack, true};
    if (levels == nullptr ||
        std::ranges::max(std::span(levels, count)) >= source_.catalog().locations.size())
      filter.plugin.fail("it gave a location that was never handed out");
  }
  const std::span result(levels, count);
  return std::ranges::equal(result, levels_) ? Verdict{location, stack}
                                             : intern(result, stack != no_stack);
}

void StackFilters::apply(model::Batch& batch) {
  batch.is_rejected.resize(batch.count);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const auto [entry, is_new] = verdicts_.try_emplace(pack(batch.location[row], batch.stack[row]));
    if (is_new) entry->second = judge(batch.location[row], batch.stack[row]);
    const auto [location, stack, is_dropped] = entry->second;
    const auto& places = source_.catalog().locations;
    const auto& before = places[std::exchange(batch.location[row], location)];
    if (places[location].file != before.file || places[location].address != before.address)
      batch.ip[row] = places[location].shown_address();
    batch.stack[row] = stack;
    batch.is_rejected[row] = is_dropped ? 1 : 0;
  }
}

}  // namespace perfhost::query
