#include "engine/query/browsing/listing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/browsing/focus_filter.hpp"
#include "engine/query/browsing/sample_store.hpp"
#include "support/printable.hpp"

namespace perfhost::browsing {
namespace {

using annotation::FunctionHits;
using annotation::GroupHits;

GroupHits gather_hits(const Scene& scene) {
  auto& recording = scene.source->recording();
  FocusFilter filter(scene.query.focus, recording);
  annotation::HitSums sums(recording);
  const auto& examples = scene.source->sums().examples();
  const auto weights = scene.source->sums().weights();
  for (std::uint32_t row = 0; row < examples.count; ++row) {
    const auto thread = examples.thread[row];
    if (!examples.rejects(row) && recording.filter().accepts_thread(thread) &&
        filter.accepts_thread(thread) &&
        filter.accepts_stack(examples.location[row], examples.stack[row])) {
      sums.add(examples.event[row], examples.location[row],
               {weights[row].samples, weights[row].period});
    }
  }
  if (recording.has_branches())
    scene.source->replay([&](const model::Batch& batch, auto) { sums.add_branches(batch); });
  return sums.of(scene.events());
}

void round_up(annotation::Costs& costs, std::uint64_t unit) {
  for (auto& cost : costs)
    cost = {(cost.samples + unit - 1) / unit, (cost.period + unit - 1) / unit};
}

Subject subject_of(query::Recording& recording, const model::File& file,
                   const symbols::Function& function) {
  auto name = function.aliases.empty() ? fmt::format("{:#x}", function.start)
              : file.is_added          ? printable(std::string_view(function.aliases.front().name))
                              : recording.names().demangler().choose(function.aliases).name;
  return {Subject::Kind::function, std::move(name), file.path,
          Subject::number_of(file, function.start)};
}

std::optional<symbols::Function> any_function_at(const model::File& file, std::uint64_t address) {
  if (!file.binary) return std::nullopt;
  const auto function = file.binary->function_at(address);
  return function ? function : file.binary->nameless_function_at(address);
}

// The functions whose code holds the subject's, without costs.
std::vector<FunctionHits> find_hosts(query::Recording& recording, const Subject& subject) {
  std::vector<FunctionHits> hosts;
  const auto add = [&](const model::File& file, std::uint64_t address) {
    if (const auto function = any_function_at(file, address))
      hosts.push_back({.file = &file, .function = *function});
  };
  const auto& catalog = recording.catalog();
  for (LocationId id(0); id < catalog.locations.size(); ++id) {
    if (subject.is_function(recording, recording.names().symbol_of(id)))
      add(catalog.files[catalog.locations[id].file], catalog.locations[id].instruction());
  }
  // A function that was reached through a call need not be in any sample.
  for (const auto& file : catalog.files) {
    if (hosts.empty() && file.path == subject.path) add(file, subject.number);
  }
  return hosts;
}

FunctionHits choose_hits(const GroupHits& group, std::vector<FunctionHits> hosts) {
  for (const auto& hits : group.functions) {
    const auto is_same = [&](const FunctionHits& host) {
      return host.file == hits.file && host.function.start == hits.function.start;
    };
    if (std::ranges::any_of(hosts, is_same)) return hits;
  }
  hosts.front().totals.resize(group.group.totals.size());
  return hosts.front();
}

}  // namespace

Listing::Listing(const Scene& scene, const Subject& function,
                 const annotation::ListingStyle& options)
    : source_(scene.source), sources_(options.search) {
  const auto failure = [&](std::string_view reason) {
    return Error(fmt::format("cannot annotate {}: {}", function.name, reason));
  };
  auto hosts = find_hosts(source_->recording(), function);
  if (hosts.empty()) throw failure("no symbol of " + function.path + " covers it");
  const auto group = gather_hits(scene);
  auto hits = choose_hits(group, std::move(hosts));
  group_ = group.group;
  file_ = hits.file;
  subject_ = subject_of(source_->recording(), *file_, hits.function);
  hits.name = subject_.name;
  hits.demangler = &source_->recording().names().demangler();

  const std::uint64_t unit = source_->unit();
  round_up(group_.totals, unit);
  std::ranges::fill(hits.totals, annotation::Cost());
  for (auto& [address, costs] : hits.by_address) {
    round_up(costs, unit);
    add_costs(hits.totals, costs);
  }
  try {
    function_ = annotate(group_, hits, sources_, options.settings);
  } catch (const symbols::MissingCode& error) {
    throw failure(error.what());
  }
}

std::optional<Subject> Listing::target_of(
    const annotation::AnnotatedInstruction& instruction) const {
  if (!instruction.target) return std::nullopt;
  const auto found =
      any_function_at(*file_, *instruction.target - function_.address + subject_.number);
  if (!found) return std::nullopt;
  return subject_of(source_->recording(), *file_, *found);
}

std::optional<Subject> find_hottest_function(const Scene& scene, const std::string& name,
                                             Match match) {
  const auto group = gather_hits(scene);
  const auto is_chosen =
      name.empty() || match == Match::exact
          ? [&](const FunctionHits& hits) { return name.empty() || hits.is_named(name); }
          : annotation::choose_functions({&group, 1}, name);
  for (const auto& hits : group.functions) {
    if (is_chosen(hits)) return subject_of(scene.source->recording(), *hits.file, hits.function);
  }
  return std::nullopt;
}

}  // namespace perfhost::browsing
