#include "engine/query/browsing/grouped.hpp"

#include <algorithm>

namespace perfhost::browsing {

Grouped::Grouped(Scene scene, grouping::Layout layout)
    : scene_(std::move(scene)),
      layout_(std::move(layout)),
      events_(scene_.events()),
      filter_(scene_.query.focus, recording()),
      keys_(layout_.keys, recording()),
      settings_(make_settings()),
      rows_(recording(), keys_, settings_) {}

grouping::RowSettings Grouped::make_settings() {
  auto settings = row_settings(recording(), layout_, scene_.query.style);
  settings.unit = scene_.source->unit();
  settings.selection.accepts_code = [this](auto code) { return filter_.accepts_code(code); };
  settings.read = [this](grouping::Selector& selector) {
    StackSums sums;
    const auto& source = *scene_.source;
    if (layout_.branches || layout_.has_key_on(PERFHOST_DEPENDS_ON_SAMPLE)) {
      source.replay([&](auto& batch, auto weights) { add(batch, weights, selector, sums); });
    } else {
      add(source.sums().examples(), source.sums().weights(), selector, sums);
    }
    return sums;
  };
  return settings;
}

void Grouped::add(const model::Batch& samples, std::span<const Weight> weights,
                  grouping::Selector& selector, StackSums& sums) {
  const auto& batch = layout_.branches ? selector.split_into_branches(samples) : samples;
  const auto marked = selector.marked_events(batch);
  const auto contexts = keys_.contexts_of(batch);
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    if (std::ranges::count(events_.events, batch.event[row]) == 0 ||
        filter_.hides(batch.location[row]))
      continue;
    const std::uint32_t event = marked[row] | (accepts(batch, row) ? 0 : grouping::rejected_mark);
    sums.add({event, contexts[row], batch.location[row], batch.stack[row],
              layout_.branches ? Weight{1, 1} : weights[row]});
    examples_.try_emplace(
        contexts[row],
        Example{batch.thread[row],
                layout_.branches ? batch.details.branches_of(row).front() : perfhost_branch{}});
  }
}

bool Grouped::accepts(const model::Batch& batch, std::uint32_t row) {
  if (!filter_.accepts_thread(batch.thread[row])) return false;
  if (!layout_.branches) return filter_.accepts_stack(batch.location[row], batch.stack[row]);
  const auto accepts_end = [this](LocationId end) {
    return filter_.accepts_code(end) && filter_.accepts_stack(end, no_stack);
  };
  const auto& branch = batch.details.branches_of(row).front();
  return accepts_end(LocationId(branch.from)) || accepts_end(LocationId(branch.to));
}

grouping::RowTable Grouped::make_table(bool with_chains) {
  return make_row_table(recording(), rows_, events_, keys_, layout_, scene_.query.style,
                        with_chains && has_chains());
}

bool Grouped::has_key(std::string_view name, std::uint32_t level) const {
  const auto key = static_cast<std::size_t>(
      std::ranges::find(layout_.keys, name, &grouping::KeyProvider::name) - layout_.keys.begin());
  return key != layout_.keys.size() && (layout_.levels.empty() || layout_.levels[key] <= level);
}

// A key's values mean something to its plugin alone, so this asks about a sample that had them.
Subjects Grouped::subjects_of(const grouping::KeyValues& row, std::uint32_t level) const {
  Subjects subjects;
  const auto& example = examples_.at(row.context);
  const bool has_id = has_key("pid", level) || has_key("tid", level);
  if (has_id || has_key("comm", level))
    subjects.thread = Subject::of_thread(recording(), example.thread, !has_id);

  const auto& places = rows_.places();
  const auto own = static_cast<LocationId>(std::ranges::find(places, row.place) - places.begin());
  for (const auto& [end, location] : {std::pair<std::string, LocationId>("", own),
                                      {"_to", LocationId(example.branch.to)},
                                      {"_from", LocationId(example.branch.from)}}) {
    if (has_key("symbol" + end, level) || has_key("srcline" + end, level)) {
      subjects.set_function(recording(), recording().names().symbol_of(location));
    } else if (has_key("dso" + end, level)) {
      subjects.file = Subject::of_file(recording(), recording().catalog().locations[location].file);
    }
  }
  return subjects;
}

}  // namespace perfhost::browsing
