#include "engine/query/quality/quality.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/query/quality/remedies.hpp"
#include "engine/query/quality/runtimes.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::query {
namespace {

using Cause = model::Cut::Cause;

constexpr std::size_t most_notable_files = 3;

bool is_cut_mark(const model::File& file) { return static_cast<bool>(file.cut); }

// The kernel's limit, unless the recorder has gone past it.
std::uint32_t frame_limit(const Recording& recording) {
  if (was_unwound_live(recording) || recording.description().is_imported) return 0;
  std::uint32_t limit = 0;
  for (const auto& event : recording.events()) {
    const auto& attributes = event.attributes;
    if ((attributes.sample_type & PERF_SAMPLE_STACK_USER) != 0) return 0;
    if (event.has_stacks())
      limit = attributes.sample_max_stack != 0 ? attributes.sample_max_stack : PERF_MAX_STACK_DEPTH;
  }
  return limit;
}

}  // namespace

std::string_view name_of(FlawKind kind) {
  switch (kind) {
    case FlawKind::no_samples:
      return "no samples";
    case FlawKind::lost:
      return "lost";
    case FlawKind::incomplete:
      return "incomplete";
    case FlawKind::unnamed:
      return "unnamed";
    case FlawKind::cut:
      return "cut";
    case FlawKind::no_stacks:
      return "no stacks";
  }
  return {};
}

void Quality::count(const model::Batch& batch) {
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    const std::uint64_t samples = batch.weight(row).samples;
    samples_ += samples;
    by_location_[batch.location[row]] += samples;
    if (batch.stack[row] != no_stack) by_stack_[batch.stack[row]] += samples;
    if (!batch.cut.empty()) by_unmarked_cut_[static_cast<std::size_t>(batch.cut[row])] += samples;
  }
}

double Quality::percent(std::uint64_t samples) const {
  return 100 * static_cast<double>(samples) /
         static_cast<double>(std::max<std::uint64_t>(samples_, 1));
}

std::vector<Quality::FileSamples> Quality::files(Recording& recording) const {
  const auto& catalog = recording.catalog();
  auto& names = recording.names();
  std::vector<FileSamples> files(catalog.files.size());
  for (FileId id(0); id < files.size(); ++id) files[id].file = id;
  for (LocationId id(0); id < by_location_.values().size(); ++id) {
    const std::uint64_t samples = by_location_.values()[id];
    if (samples == 0) continue;
    auto& file = files[catalog.locations[id].file];
    file.all += samples;
    if (names.symbol(names.symbol_of(id)).is_unknown) file.unnamed += samples;
  }
  std::erase_if(files, [&](const FileSamples& each) {
    const auto& file = catalog.files[each.file];
    return each.all == 0 && (!file.was_hit || is_cut_mark(file));
  });
  std::ranges::stable_sort(files, std::greater{}, &FileSamples::all);
  return files;
}

void Quality::add_unnamed(Recording& recording, Occasion occasion, std::vector<Flaw>& flaws) const {
  auto all = files(recording);
  std::ranges::stable_sort(all, std::greater{}, &FileSamples::unnamed);
  for (std::size_t rank = 0; rank < all.size() && all[rank].unnamed != 0; ++rank) {
    const auto& file = recording.catalog().files[all[rank].file];
    const double share = percent(all[rank].unnamed);
    auto [cause, fix] = advise_on_names(recording, all[rank].file, occasion);
    flaws.push_back(
        {FlawKind::unnamed, share,
         fmt::format("no names for {:.1f}% of the samples, in {} ({})", share, file.path, cause),
         std::move(fix), share >= notable_percent && rank < most_notable_files});
  }
}

void Quality::add_bare_interpreters(Recording& recording, std::vector<Flaw>& flaws) const {
  if (recording.description().is_imported) return;
  const auto all = files(recording);
  for (const auto& runtime : known_runtimes()) {
    if (!runtime.interprets || runtime.own_way.empty()) continue;
    std::uint64_t samples = 0;
    for (const auto& each : all) {
      if (runtime.has_file(recording.catalog().files[each.file].name)) samples += each.all;
    }
    const double share = percent(samples);
    if (share < notable_percent || shows_program_of(recording, runtime)) continue;
    flaws.push_back(
        {FlawKind::unnamed, share,
         fmt::format("{:.1f}% of the samples are in the interpreter, and name no {} function",
                     share, runtime.name),
         fix_for_runtime(runtime, recording.host(), was_unwound_live(recording)), true});
  }
}

void Quality::add_cut(std::uint64_t stacks, const std::string& how, std::string fix,
                      std::vector<Flaw>& flaws) const {
  const double share = percent(stacks);
  if (stacks != 0)
    flaws.push_back({FlawKind::cut, share, fmt::format("{:.1f}% of the stacks {}", share, how),
                     std::move(fix), share >= notable_percent});
}

void Quality::add_cuts(Recording& recording, std::vector<Flaw>& flaws) const {
  const auto& catalog = recording.catalog();
  const std::uint32_t limit = frame_limit(recording);
  struct Shape {
    FileId root;
    FileId last_code;  // The outermost that is known.
    std::uint32_t depth;
  };
  struct Ending {
    std::uint64_t stacks = 0;
    std::map<FileId, std::uint64_t> by_last_code;
  };
  std::vector<Shape> shapes(catalog.stacks.size());
  std::vector<bool> is_no_code(catalog.files.size());
  std::transform(catalog.files.begin(), catalog.files.end(), is_no_code.begin(), is_cut_mark);
  is_no_code[unknown_file] = !recording.description().is_imported;
  for (StackId stack(1); stack < shapes.size(); ++stack) {
    const auto [caller, location] = catalog.stacks[stack];
    auto& shape = shapes[stack] = shapes[caller];
    if (shape.depth == 0 || is_no_code[shape.last_code])
      shape.last_code = catalog.locations[location].file;
    if (shape.depth++ == 0) shape.root = shape.last_code;
  }

  std::map<FileId, Ending> by_root;
  std::uint64_t at_limit = 0;
  for (StackId stack(1); stack < by_stack_.values().size(); ++stack) {
    const std::uint64_t samples = by_stack_.values()[stack];
    if (samples == 0) continue;
    if (const auto& shape = shapes[stack]; shape.depth == limit) {
      at_limit += samples;
    } else if (is_no_code[shape.root]) {
      by_root[shape.root].stacks += samples;
      by_root[shape.root].by_last_code[shape.last_code] += samples;
    }
  }
  for (const auto& [root, ending] : by_root) {
    const auto& mark = catalog.files[root];
    const FileId code = std::ranges::max_element(ending.by_last_code, {}, [](const auto& each) {
                          return each.second;
                        })->first;
    if (root == unknown_file) {
      add_cut(ending.stacks, "end at an address that is no code, for lack of frame pointers",
              fix_for_unwinding(recording, code, was_unwound_live(recording)), flaws);
    } else {
      add_cut(ending.stacks, "end in " + mark.path,
              mark.cut.cause == Cause::no_rules
                  ? fix_for_unwinding(recording, code, true)
                  : fix_for_short_stacks(recording.events(), mark.cut),
              flaws);
    }
  }
  add_cut(at_limit, fmt::format("are cut at the kernel's limit of {} frames", limit),
          fix_for_short_stacks(recording.events()), flaws);
  add_unmarked_cuts(recording, flaws);
}

void Quality::add_unmarked_cuts(const Recording& recording, std::vector<Flaw>& flaws) const {
  const auto stacks = [this](Cause cause) {
    return by_unmarked_cut_.at(static_cast<std::size_t>(cause));
  };
  const auto fix = fix_for_short_stacks(recording.events());
  add_cut(stacks(Cause::end_of_copy), "are cut at the end of their copy", fix, flaws);
  add_cut(stacks(Cause::other_stack), "go on in a stack that was not copied", fix, flaws);
  add_cut(stacks(Cause::unreadable), "are cut at a page that was not in memory", fix, flaws);
  add_cut(stacks(Cause::no_code), "are cut at a caller in no known code",
          fix_for_short_stacks(recording.events(), {Cause::no_code}), flaws);
  add_cut(stacks(Cause::no_rules), "are cut for lack of unwinding rules",
          "see with `perfhost doctor FILE` that every binary is found, or record with --call-graph "
          "auto",
          flaws);
}

// Every reader warns of these already.
void Quality::add_losses(const Recording& recording, std::vector<Flaw>& flaws) const {
  auto totals = recording.totals();
  const std::uint64_t lost = totals.lost_samples;
  const auto loss = fmt::format("{} samples were lost", lost);
  for (auto& warning : totals.damage) {
    const auto start = warning.find(loss);
    if (lost == 0 || start == warning.npos) {
      flaws.push_back({FlawKind::incomplete, 0, std::move(warning), "", false});
      continue;
    }
    const std::uint64_t kept = std::max(totals.samples, samples_);
    const double share = 100 * static_cast<double>(lost) / static_cast<double>(lost + kept);
    flaws.push_back({FlawKind::lost, share,
                     fmt::format("{}{}, {:.1f}% of all", warning.substr(0, start), loss, share),
                     fix_for_losses(recording.events()), false});
  }
}

std::vector<Flaw> Quality::flaws(Recording& recording, Occasion occasion) const {
  std::vector<Flaw> flaws;
  if (recording.samples_given() == 0 && !recording.totals().has_skipped_trace) {
    auto [cause, fix] = explain_emptiness(recording);
    flaws.push_back({FlawKind::no_samples, 100,
                     fmt::format("{} has no samples ({})", recording.name(), cause), std::move(fix),
                     true});
  }
  add_losses(recording, flaws);
  if (samples_ == 0) return flaws;
  add_bare_interpreters(recording, flaws);
  add_unnamed(recording, occasion, flaws);
  // Under --max-stack, it is the reader that ends stacks.
  if (recording.settings().most_frames == UINT32_MAX) add_cuts(recording, flaws);
  if (!recording.has_stacks()) {
    flaws.push_back({FlawKind::no_stacks, 100, "the samples have no call stacks",
                     "to see callers, record with --call-graph auto", true});
  }
  return flaws;
}

}  // namespace perfhost::query
