// Between the values of stored_profile.hpp and the structs of store.h. Each `lend` calls `use` with
// a struct that lives for that call.
#pragma once

#include <algorithm>
#include <perfhost/stored_profile.hpp>

namespace perfhost::detail {

inline std::string owned(perfhost_string text) { return std::string(view(text)); }

inline std::vector<std::string> owned(const perfhost_string* texts, std::uint32_t count) {
  std::vector<std::string> all;
  for (const auto& text : std::span(texts, count)) all.push_back(owned(text));
  return all;
}

inline StoredFrame owned(const perfhost_stored_frame* foreign) {
  const auto frame = received(foreign);
  return {owned(frame.function),
          owned(frame.file),
          owned(frame.source),
          frame.line,
          owned(frame.parameters),
          owned(frame.declared_in),
          owned(frame.build_id),
          frame.address,
          frame.file_kind,
          frame.mode,
          frame.flags};
}

inline Series owned(const perfhost_series* foreign) {
  const auto flat = received(foreign);
  Series series{owned(flat.event), owned(flat.unit)};
  for (const auto& [name, value] : std::span(flat.labels, flat.label_count)) {
    if (view(name) == "event") throw Error("a label cannot be named 'event'");
    if (value.length != 0) series.labels.emplace(view(name), view(value));
  }
  return series;
}

inline StoredProfile owned(const perfhost_stored_profile* foreign) {
  const auto flat = received(foreign);
  StoredProfile profile;
  profile.frames.reserve(flat.frame_count);
  for (const auto* frame : std::span(flat.frames, flat.frame_count))
    profile.frames.push_back(owned(frame));
  for (const auto* series : std::span(flat.series, flat.series_count))
    profile.series.push_back(owned(series));
  if (flat.stack_count != 0)
    profile.stack_offsets.assign(flat.stack_offsets, flat.stack_offsets + flat.stack_count + 1);
  if (!std::ranges::is_sorted(profile.stack_offsets)) throw Error("the stacks overlap");
  profile.stack_frames.assign(flat.stack_frames, flat.stack_frames + profile.stack_offsets.back());
  profile.sums.assign(flat.sums, flat.sums + flat.sum_count);
  for (const std::uint32_t frame : profile.stack_frames) {
    if (frame >= flat.frame_count) throw Error("a stack has a frame that is not there");
  }
  for (const auto& sum : profile.sums) {
    if (sum.series >= flat.series_count || sum.stack >= flat.stack_count)
      throw Error("a sum has a series or a stack that is not there");
  }
  return profile;
}

inline StoreSelection owned(const perfhost_selection* foreign) {
  const auto flat = received(foreign);
  StoreSelection selection{.from = flat.from,
                           .until = flat.until,
                           .kept_labels = owned(flat.kept_labels, flat.kept_label_count),
                           .keeps_all_labels = (flat.flags & PERFHOST_SELECT_ALL_LABELS) != 0,
                           .slot_width = flat.slot_width,
                           .has_stacks = (flat.flags & PERFHOST_SELECT_NO_STACKS) == 0};
  for (const auto& [label, is_negated] : std::span(flat.matches, flat.match_count))
    selection.matches.push_back({owned(label.name), owned(label.value), is_negated != 0});
  return selection;
}

inline std::uint32_t count_of(const auto& items) {
  return static_cast<std::uint32_t>(items.size());
}

inline std::vector<perfhost_string> borrowed(const std::vector<std::string>& texts) {
  std::vector<perfhost_string> flat(texts.size());
  std::ranges::transform(texts, flat.begin(), borrow);
  return flat;
}

// `labels` holds what the result points to.
inline perfhost_series borrowed(const Series& series, std::vector<perfhost_label>& labels) {
  for (const auto& [name, value] : series.labels) labels.push_back({borrow(name), borrow(value)});
  return {sizeof(perfhost_series), count_of(labels), labels.data(), borrow(series.event),
          borrow(series.unit)};
}

inline perfhost_stored_frame borrowed(const StoredFrame& frame) {
  return {sizeof(perfhost_stored_frame),
          frame.flags,
          frame.file_kind,
          frame.mode,
          frame.address,
          frame.line,
          borrow(frame.function),
          borrow(frame.parameters),
          borrow(frame.declared_in),
          borrow(frame.source),
          borrow(frame.file),
          borrow(frame.build_id)};
}

template <typename Struct>
std::vector<const Struct*> addresses_of(const std::vector<Struct>& items) {
  std::vector<const Struct*> addresses;
  addresses.reserve(items.size());
  for (const auto& item : items) addresses.push_back(&item);
  return addresses;
}

void lend(const StoredProfile& profile, const auto& use) {
  std::vector<perfhost_stored_frame> frames;
  frames.reserve(profile.frames.size());
  for (const auto& frame : profile.frames) frames.push_back(borrowed(frame));
  std::vector<std::vector<perfhost_label>> labels(profile.series.size());
  std::vector<perfhost_series> series;
  series.reserve(labels.size());
  for (const auto& each : profile.series) series.push_back(borrowed(each, labels[series.size()]));
  const auto frame_addresses = addresses_of(frames);
  const auto series_addresses = addresses_of(series);
  const perfhost_stored_profile flat{sizeof(flat),
                                     count_of(frames),
                                     profile.stack_count(),
                                     count_of(series),
                                     frame_addresses.data(),
                                     profile.stack_offsets.data(),
                                     profile.stack_frames.data(),
                                     series_addresses.data(),
                                     profile.sums.data(),
                                     profile.sums.size()};
  use(&flat);
}

void lend(const StoreSelection& selection, const auto& use) {
  std::vector<perfhost_label_match> matches;
  matches.reserve(selection.matches.size());
  for (const auto& [name, value, is_negated] : selection.matches)
    matches.push_back({{borrow(name), borrow(value)}, is_negated ? 1U : 0U});
  const auto kept = borrowed(selection.kept_labels);
  std::uint32_t flags = 0;
  if (selection.keeps_all_labels) flags |= PERFHOST_SELECT_ALL_LABELS;
  if (!selection.has_stacks) flags |= PERFHOST_SELECT_NO_STACKS;
  const perfhost_selection flat{sizeof(flat),   flags,           count_of(matches),
                                count_of(kept), matches.data(),  kept.data(),
                                selection.from, selection.until, selection.slot_width};
  use(&flat);
}

void lend(const SeriesSummary& summary, const auto& use) {
  std::vector<perfhost_label> labels;
  const auto series = borrowed(summary.series, labels);
  const perfhost_series_summary flat{sizeof(flat),   &series,         summary.start,
                                     summary.end,    summary.windows, summary.samples,
                                     summary.period, summary.sums};
  use(&flat);
}

}  // namespace perfhost::detail
