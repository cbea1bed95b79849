#include "engine/query/browsing/flame.hpp"

#include <algorithm>
#include <cmath>

#include "engine/query/browsing/grouped.hpp"
#include "engine/query/grouping/chain_table.hpp"

namespace perfhost::browsing {
namespace {

// Without keys, an event has one row, which owns all its stacks.
std::unique_ptr<Grouped> group_stacks(Scene scene, bool is_inverted) {
  if (!scene.source->recording().has_stacks())
    throw Error("a flame graph needs call stacks, which -g records");
  scene.query.style.chains = {.callers_first = !is_inverted};
  scene.query.focus.search.clear();  // Here a search marks frames.
  return std::make_unique<Grouped>(std::move(scene), grouping::Layout());
}

}  // namespace

Flame::Flame(const Scene& scene, bool is_inverted)
    : grouped_(group_stacks(scene, is_inverted)), splitter_(grouped_->rows().paths()) {
  const auto& rows = grouped_->rows();
  for (std::uint32_t index = 0; index < rows.all().size(); ++index) {
    const auto& row = rows.all()[index];
    if (row.event != grouped_->events().events.front()) continue;
    root_.weight = row.total;
    root_.unread = all_ = rows.chains_of(index);
    whole_ = row.total.period + (scene.query.style.relative ? 0 : row.rejected.period);
  }
}

Flame::~Flame() = default;

Flame::Frame Flame::make_frame(grouping::FrameName name, Frame& parent) const {
  const auto& names = grouped_->rows().frame_names();
  auto& recording = grouped_->recording();
  const auto& symbol = recording.names().symbol(names.symbol_of(name));
  return {.name = Subject::of_function(recording, names.symbol_of(name))
                      .name.append(recording.names().ending_of(names.symbol_of(name))),
          .parent = &parent,
          .depth = parent.depth + 1,
          .symbol = names.symbol_of(name),
          .file_kind = recording.catalog().files[symbol.file].kind,
          .language = language_of(recording.catalog().files[symbol.file].path),
          .is_inlined = symbol.is_inlined};
}

std::vector<Flame::Frame>& Flame::children_of(Frame& frame) {
  if (frame.unread.empty()) return frame.children;
  auto fork = splitter_.split(std::exchange(frame.unread, {}), [](const Weight&) { return 0; });
  for (auto& [name, weight, chains] : fork.branches) {
    auto& child = frame.children.emplace_back(make_frame(name, frame));
    child.weight = weight;
    child.unread = std::move(chains);
  }
  // The widest first, so that those too narrow to draw make one gap.
  std::ranges::sort(frame.children, [](const Frame& a, const Frame& b) {
    return std::tie(b.weight.period, a.name) < std::tie(a.weight.period, b.name);
  });
  return frame.children;
}

Flame::Frame& Flame::find_like(const Frame& other) {
  if (other.parent == nullptr) return root_;
  auto& above = find_like(*other.parent);
  if (above.depth + 1 != other.depth) return above;
  auto& children = children_of(above);
  const auto found = std::ranges::find(children, other.name, &Frame::name);
  return found != children.end() ? *found : above;
}

std::vector<std::vector<Flame::Box>> Flame::lay_out(Frame& zoomed, int width) {
  std::vector<std::vector<Box>> levels(zoomed.depth + 1);
  for (auto* frame = &zoomed; frame != nullptr; frame = frame->parent)
    levels[frame->depth] = {{frame, 0, width}};
  const double scale = width / std::max(static_cast<double>(zoomed.weight.period), 1.0);
  for (;;) {
    std::vector<Box> below;
    for (const auto& box : levels.back()) {
      double edge = box.left;
      for (auto& child : children_of(*box.frame)) {
        const double columns = scale * static_cast<double>(child.weight.period);
        const auto left = static_cast<int>(std::lround(edge));
        const int right = std::min(static_cast<int>(std::lround(edge += columns)), box.right);
        if (columns < 0.999 || right <= left) break;
        below.push_back({&child, left, right});
      }
    }
    if (below.empty()) return levels;
    levels.push_back(std::move(below));
  }
}

double Flame::percent_of(const Frame& frame) const {
  return grouping::percent_of(frame.weight.period, whole_);
}

std::uint64_t Flame::samples_of(const Frame& frame) const {
  return grouped_->rows().rounded(frame.weight.samples);
}

double Flame::percent_matching(std::string_view pattern) const {
  const auto& paths = grouped_->rows().paths();
  auto& recording = grouped_->recording();
  std::vector<bool> matches(recording.names().symbol_count());  // A frame's name is its symbol.
  for (SymbolId symbol(0); symbol < matches.size(); ++symbol)
    matches[symbol] = matches_search(Subject::of_function(recording, symbol).name, pattern);
  std::uint64_t period = 0;
  for (const auto& range : all_) {
    for (std::uint32_t path = range.first; path != range.end; ++path) {
      const auto is_match = [&](std::uint32_t frame) { return matches[paths.name(frame)]; };
      if (std::ranges::any_of(paths.frames(path), is_match))
        period += paths.weight({path, path + 1, 0}).period;
    }
  }
  return grouping::percent_of(period, whole_);
}

Subjects Flame::subjects_of(const Frame& frame) const {
  Subjects subjects;
  if (frame.symbol != no_id) subjects.set_function(grouped_->recording(), frame.symbol);
  return subjects;
}

}  // namespace perfhost::browsing
