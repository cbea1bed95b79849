#include "engine/query/annotation/hits.hpp"

#include <algorithm>

#include "engine/model/function_names.hpp"
#include "engine/query/name_choice.hpp"

namespace perfhost::annotation {
namespace {

void add_runs(const query::Recording& recording, const model::Batch& batch,
              std::vector<EventSums>& sums) {
  const auto& details = batch.details;
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    // The members of a group share their leader's sample.
    if (row != 0 && details.record[row] != nullptr &&
        details.record[row] == details.record[row - 1])
      continue;
    // Unless every branch was noted, the code between two need not have run straight.
    const auto kinds = recording.events()[batch.event[row]].attributes.branch_sample_type;
    const bool has_all = (kinds & PERF_SAMPLE_BRANCH_ANY) != 0;
    const auto branches = details.branches_of(row);
    for (std::size_t index = 0; index < branches.size(); ++index) {
      const std::uint64_t cycles = branches[index].flags >> PERFHOST_BRANCH_CYCLES_SHIFT & 0xffff;
      if (cycles == 0) continue;
      const auto start = has_all && index + 1 < branches.size() ? LocationId(branches[index + 1].to)
                                                                : LocationId::none();
      auto& run = sums[batch.event[row]].runs[{start, LocationId(branches[index].from)}];
      ++run.samples;
      run.period += cycles;
    }
  }
}

std::vector<EventSums> read_sums(query::Recording& recording) {
  if (recording.has_branches()) recording.ask_for_details();
  std::vector<EventSums> sums;
  StackSums by_location;
  while (const auto* batch = recording.next()) {
    sums.resize(recording.events().size());
    by_location.add(batch->view(), batch->event.data());
    if (!batch->details.empty()) add_runs(recording, *batch, sums);
  }
  sums.resize(recording.events().size());
  for (const auto& sum : by_location.all())
    sums[sum.event].add(LocationId(sum.location), {sum.weight.samples, sum.weight.period});
  return sums;
}

class GroupBuilder {
 public:
  GroupBuilder(query::Recording& recording, const grouping::EventSet& set)
      : catalog_(recording.catalog()), names_(recording.names()) {
    auto& group = hits_.group;
    group.name = printable(set.name);
    for (const auto event : set.events) {
      group.event_names.push_back(printable(recording.events()[event].name));
    }
    group.totals.resize(set.events.size());
    group.frequency = recording.events()[set.events.front()].attributes.sample_freq;
  }

  void add(std::size_t member, const EventSums& sums) {
    for (const auto& [location, cost] : sums.costs) {
      Costs costs(hits_.group.totals.size());
      costs[member] = cost;
      add_costs(hits_.group.totals, costs);
      if (auto* function = function_at(location)) {
        add_costs(function->totals, costs);
        add_costs(function->by_address[catalog_.locations[location].instruction()], costs);
      } else {
        add_costs(hits_.nameless[catalog_.locations[location].file], costs);
      }
    }
    for (const auto& [ends, sum] : sums.runs) {
      const auto [start, branch] = ends;
      auto* function = function_at(branch);
      if (function == nullptr) continue;
      Run run{std::nullopt, catalog_.locations[branch].address, sum.samples, sum.period};
      if (start != no_id && names_.symbol_of(start) == names_.symbol_of(branch)) {
        run.start = catalog_.locations[start].address;
      }
      function->runs.push_back(run);
    }
  }

  GroupHits finish() {
    for (auto& [symbol, function] : functions_) hits_.functions.push_back(std::move(function));
    std::ranges::stable_sort(hits_.functions, [](const auto& a, const auto& b) {
      return std::ranges::lexicographical_compare(b.totals, a.totals, {}, &Cost::period,
                                                  &Cost::period);
    });
    return std::move(hits_);
  }

 private:
  FunctionHits* function_at(LocationId location) {
    const auto id = names_.symbol_of(location);
    const auto& symbol = names_.symbol(id);
    if (symbol.is_unknown && symbol.length == 0) return nullptr;
    const auto [entry, is_new] = functions_.try_emplace(id);
    if (is_new) {
      const auto& file = catalog_.files[symbol.file];
      std::optional function = symbols::Function{symbol.start, symbol.length};
      if (!symbol.is_unknown) {
        function = file.binary
                       ? file.binary->function_at(catalog_.locations[location].instruction())
                       : std::nullopt;
      }
      entry->second = {&file, symbol.name, function.value_or(symbols::Function()),
                       Costs(hits_.group.totals.size())};
      entry->second.demangler = &names_.demangler();
      entry->second.is_nameless = symbol.is_unknown;
      entry->second.ending = names_.ending_of(id);
    }
    return &entry->second;
  }

  const model::Catalog& catalog_;
  model::Names& names_;
  GroupHits hits_;
  std::map<SymbolId, FunctionHits> functions_;
};

GroupHits hits_of(query::Recording& recording, const grouping::EventSet& set,
                  const std::vector<EventSums>& sums) {
  GroupBuilder builder(recording, set);
  for (std::size_t member = 0; member < set.events.size(); ++member) {
    builder.add(member, sums[set.events[member]]);
  }
  return builder.finish();
}

}  // namespace

bool FunctionHits::is_named(std::string_view wanted) const {
  if (is_nameless) return std::ranges::count(model::names_of_address(function.start), wanted) != 0;
  const auto is_wanted = [&](const symbols::RawSymbol& alias) { return alias.name == wanted; };
  return name == wanted || std::string(name).append(ending) == wanted ||
         std::ranges::any_of(function.aliases, is_wanted) ||
         std::ranges::any_of(function.folded, [&](const symbols::RawSymbol& alias) {
           return is_wanted(alias) || demangler->demangle(alias.name) == wanted;
         });
}

FunctionTest choose_functions(std::span<const GroupHits> groups, const std::string& wanted) {
  auto is_exact = [wanted](const FunctionHits& hits) { return hits.is_named(wanted); };
  query::NameChoice choice({wanted});
  for (const auto& group : groups) {
    if (std::ranges::any_of(group.functions, is_exact)) return is_exact;
    for (const auto& hits : group.functions) choice.note_short_forms(hits.name);
  }
  choice.require_one_each();
  return
      [choice](const FunctionHits& hits) { return !hits.is_nameless && choice.accepts(hits.name); };
}

std::vector<GroupHits> gather_hits(query::Recording& recording, std::optional<bool> together,
                                   bool skips_empty) {
  const auto sums = read_sums(recording);
  std::vector<bool> has_samples;
  has_samples.reserve(sums.size());
  for (const auto& each : sums) has_samples.push_back(!each.costs.empty());
  std::vector<GroupHits> groups;
  for (auto set : grouping::choose_event_sets(recording, has_samples, together)) {
    if (std::ranges::none_of(set.events, [&](auto event) { return has_samples[event]; })) continue;
    if (skips_empty) std::erase_if(set.events, [&](auto event) { return !has_samples[event]; });
    groups.push_back(hits_of(recording, set, sums));
  }
  return groups;
}

HitSums::HitSums(query::Recording& recording)
    : recording_(recording), sums_(recording.events().size()) {}

void HitSums::add(std::uint32_t event, LocationId location, Cost cost) {
  sums_[event].add(location, cost);
}

void HitSums::add_branches(const model::Batch& batch) {
  sums_.resize(recording_.events().size());  // A pipe may add some.
  add_runs(recording_, batch, sums_);
}

GroupHits HitSums::of(const grouping::EventSet& set) const {
  return hits_of(recording_, set, sums_);
}

}  // namespace perfhost::annotation
