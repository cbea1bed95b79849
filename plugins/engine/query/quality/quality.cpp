#include "engine/query/quality/quality.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/sources/perf/empty_recording.hpp"
#include "engine/query/recording.hpp"
#include "engine/query/quality/remedies.hpp"
#include "engine/sources/records/resolver.hpp"

namespace perfhost::query {
namespace {

constexpr std::size_t most_notable_files = 3;

bool is_cut_mark(const File& file) { return file.path.starts_with("[cut: "); }

bool was_unwound_live(const Recording& recording) {
  return std::ranges::any_of(recording.catalog().files, is_cut_mark);
}

// The kernel's limit, unless the recorder has gone past it.
std::uint32_t frame_limit(const Recording& recording) {
  if (was_unwound_live(recording)) return 0;
  std::uint32_t limit = 0;
  for (const auto& event : recording.events()) {
    const auto& attributes = event.attributes;
    if ((attributes.sample_type & PERF_SAMPLE_STACK_USER) != 0) return 0;
    if (has_stacks(event))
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

void Quality::count(const Batch& batch) {
  const auto add = [](auto& counts, std::size_t id) {
    if (id >= counts.size()) counts.resize(2 * id + 1);
    ++counts[id];
  };
  samples_ += batch.count;
  for (std::uint32_t row = 0; row < batch.count; ++row) {
    add(by_location_, batch.location[row]);
    add(by_stack_, batch.stack[row]);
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
  for (FileId id = 0; id < files.size(); ++id) files[id].file = id;
  for (LocationId id = 0; id < by_location_.size(); ++id) {
    if (by_location_[id] == 0) continue;
    auto& file = files[catalog.locations[id].file];
    file.all += by_location_[id];
    if (names.symbol(names.symbol_of(id)).is_unknown) file.unnamed += by_location_[id];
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

void Quality::add_cut(Recording& recording, std::vector<Flaw>& flaws) const {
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
  is_no_code[unknown_file] = true;
  std::map<FileId, Ending> by_root;
  std::uint64_t at_limit = 0;
  for (StackId stack = 1; stack < std::min(shapes.size(), by_stack_.size()); ++stack) {
    const auto [location, caller] = catalog.stacks[stack];
    auto& shape = shapes[stack] = shapes[caller];
    if (is_no_code[shape.last_code]) shape.last_code = catalog.locations[location].file;
    if (shape.depth++ == 0) shape.root = shape.last_code;
    if (shape.depth == limit) {
      at_limit += by_stack_[stack];
    } else if (is_no_code[shape.root] && by_stack_[stack] != 0) {
      by_root[shape.root].stacks += by_stack_[stack];
      by_root[shape.root].by_last_code[shape.last_code] += by_stack_[stack];
    }
  }
  const auto add = [&](std::uint64_t stacks, const std::string& how, std::string fix) {
    const double share = percent(stacks);
    if (stacks == 0) return;
    flaws.push_back({FlawKind::cut, share, fmt::format("{:.1f}% of the stacks {}", share, how),
                     std::move(fix), share >= notable_percent});
  };
  for (const auto& [root, ending] : by_root) {
    const auto& mark = catalog.files[root].path;
    const FileId code = std::ranges::max_element(ending.by_last_code, {}, [](const auto& each) {
                          return each.second;
                        })->first;
    if (root == unknown_file) {
      add(ending.stacks, "end at an address that is no code, for lack of frame pointers",
          fix_for_unwinding(recording, code, was_unwound_live(recording)));
    } else {
      const bool is_short_copy = mark.find("stack copy") != mark.npos;
      add(ending.stacks, "end in " + mark,
          is_short_copy ? fix_for_short_copy(mark) : fix_for_unwinding(recording, code, true));
    }
  }
  add(at_limit, fmt::format("are cut at the kernel's limit of {} frames", limit),
      std::string(use_largest_copy));
  const auto [beyond_copy, without_rules] = recording.resolver()->stacks().failures();
  add(beyond_copy, "are cut at the end of their copy", fix_for_short_copy(recording.events()));
  add(without_rules, "are cut for lack of unwinding rules",
      "see with `perfhost doctor FILE` that every binary is found, or record with --call-graph "
      "auto");
}

// Every reader warns of these already.
void Quality::add_losses(const Recording& recording, std::vector<Flaw>& flaws) const {
  const auto& reader = recording.reader();
  const std::uint64_t lost = reader.lost_samples();
  const auto loss = fmt::format("{} samples were lost", lost);
  for (auto& warning : reader.warnings()) {
    const auto start = warning.find(loss);
    if (lost == 0 || start == warning.npos) {
      flaws.push_back({FlawKind::incomplete, 0, std::move(warning), "", false});
      continue;
    }
    const std::uint64_t kept = std::max(stored_samples(reader), samples_);
    const double share = 100 * static_cast<double>(lost) / static_cast<double>(lost + kept);
    flaws.push_back({FlawKind::lost, share,
                     fmt::format("{}{}, {:.1f}% of all", warning.substr(0, start), loss, share),
                     fix_for_losses(recording.events()), false});
  }
}

std::vector<Flaw> Quality::flaws(Recording& recording, Occasion occasion) const {
  std::vector<Flaw> flaws;
  if (samples_ == 0) {
    if (auto flaw = explain_emptiness(recording)) flaws.push_back(*std::move(flaw));
  }
  add_losses(recording, flaws);
  if (samples_ == 0) return flaws;
  add_unnamed(recording, occasion, flaws);
  // Under --max-stack, it is the reader that ends stacks.
  if (recording.settings().most_frames == UINT32_MAX) add_cut(recording, flaws);
  if (!recording.has_stacks()) {
    flaws.push_back({FlawKind::no_stacks, 100, "the samples have no call stacks",
                     "to see callers, record with --call-graph auto", true});
  }
  return flaws;
}

}  // namespace perfhost::query
