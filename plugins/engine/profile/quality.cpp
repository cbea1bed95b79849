#include "profile/quality.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "profile/recording.hpp"
#include "profile/resolver.hpp"

namespace perfhost::profile {
namespace {

constexpr double notable_percent = 1;
constexpr std::size_t most_notable_files = 3;
constexpr std::string_view cut_mark = "[cut: ";

bool is_cut_mark(const File& file) { return file.path.starts_with(cut_mark); }

struct Remedy {
  std::string cause;
  std::string fix;
};

Remedy advise_on_names(const File& file) {
  if (file.kind == PERFHOST_FILE_UNKNOWN) {
    return {"no file is known to hold that code", "if records were lost, record with a larger -m"};
  }
  auto cause = file.binary ? file.binary->problem() : "";
  const auto or_else = [&](const char* usual) { return cause.empty() ? usual : cause; };
  if (file.kind == PERFHOST_FILE_KERNEL) {
    return {or_else("its symbols were not found"),
            "give --kallsyms or --vmlinux, or record as root with --embed-symbols"};
  }
  if (file.kind == PERFHOST_FILE_JIT) {
    return {or_else("the JIT did not name that code"),
            "have it write a perf map or a jitdump, as with node --perf-prof"};
  }
  if (file.binary && file.binary->why_no_code().empty()) {
    return {"it is stripped", "install its debug symbols, or set DEBUGINFOD_URLS"};
  }
  return {or_else("it was not found"),
          "give --symfs, or run `perfhost archive` where it was recorded"};
}

std::string fix_for_mark(const std::string& mark) {
  if (mark.find("stack copy") == std::string::npos)
    return "build that code with frame pointers or -fasynchronous-unwind-tables";
  return mark.find("65528") == std::string::npos
             ? "record with --call-graph auto,65528"
             : "no copy is larger, so build that code with frame pointers";
}

// The kernel's limit, unless the recorder has gone past it.
std::uint32_t frame_limit(const Recording& recording) {
  if (std::ranges::any_of(recording.catalog().files, is_cut_mark)) return 0;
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

void Quality::add_unnamed(Recording& recording, std::vector<Flaw>& flaws) const {
  auto all = files(recording);
  std::ranges::stable_sort(all, std::greater{}, &FileSamples::unnamed);
  for (std::size_t rank = 0; rank < all.size() && all[rank].unnamed != 0; ++rank) {
    const auto& file = recording.catalog().files[all[rank].file];
    const double share = percent(all[rank].unnamed);
    auto [cause, fix] = advise_on_names(file);
    flaws.push_back(
        {"unnamed", share,
         fmt::format("no names for {:.1f}% of the samples, in {} ({})", share, file.path, cause),
         std::move(fix), share >= notable_percent && rank < most_notable_files});
  }
}

void Quality::add_cut(Recording& recording, std::vector<Flaw>& flaws) const {
  const auto& catalog = recording.catalog();
  const std::uint32_t limit = frame_limit(recording);
  std::map<FileId, std::uint64_t> by_root;
  std::uint64_t at_limit = 0;
  struct Shape {
    FileId root;
    std::uint32_t depth;
  };
  std::vector<Shape> shapes(catalog.stacks.size());
  for (StackId stack = 1; stack < std::min(shapes.size(), by_stack_.size()); ++stack) {
    const auto [location, caller] = catalog.stacks[stack];
    const auto [root, depth] = shapes[stack] = {
        caller == no_stack ? catalog.locations[location].file : shapes[caller].root,
        shapes[caller].depth + 1};
    (depth == limit ? at_limit : by_root[root]) += by_stack_[stack];
  }
  const auto add = [&](std::uint64_t stacks, const std::string& how, std::string fix) {
    const double share = percent(stacks);
    if (stacks == 0) return;
    flaws.push_back({"cut", share, fmt::format("{:.1f}% of the stacks {}", share, how),
                     std::move(fix), share >= notable_percent});
  };
  for (const auto& [root, stacks] : by_root) {
    const auto& file = catalog.files[root];
    if (is_cut_mark(file)) add(stacks, "end in " + file.path, fix_for_mark(file.path));
  }
  const std::string use_auto = "record with --call-graph auto";
  add(at_limit, fmt::format("are cut at the kernel's limit of {} frames", limit), use_auto);
  add(by_root[unknown_file], "end at an address that is no code, for lack of frame pointers",
      use_auto);
  const auto [beyond_copy, without_rules] = recording.resolver()->stacks().failures();
  add(beyond_copy, "are cut at the end of their copy", use_auto + ",65528");
  add(without_rules, "are cut for lack of unwinding rules",
      "make sure that every binary is found, with `perfhost doctor FILE`");
}

std::vector<Flaw> Quality::flaws(Recording& recording) const {
  std::vector<Flaw> flaws;
  if (const std::uint64_t lost = recording.reader().lost_samples()) {
    const double share = 100 * static_cast<double>(lost) / static_cast<double>(lost + samples_);
    // Every reader warns of them already.
    flaws.push_back({"lost", share, fmt::format("{} samples were lost", lost),
                     "record with a larger -m or a lower -F", false});
  }
  add_unnamed(recording, flaws);
  add_cut(recording, flaws);
  if (samples_ != 0 && !recording.has_stacks()) {
    flaws.push_back({"no stacks", 100, "the samples have no call stacks",
                     "to see callers, record with --call-graph auto", true});
  }
  return flaws;
}

}  // namespace perfhost::profile
