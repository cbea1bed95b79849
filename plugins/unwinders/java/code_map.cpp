#include "unwinders/java/code_map.hpp"

#include <algorithm>

#include "unwinders/java/x86_64.hpp"

namespace perfhost::java {
namespace {

// The queue of a short search, breadth first.
class Queue {
 public:
  void add(std::uint32_t item) {
    constexpr std::size_t longest = 128;
    if (items_.size() < longest && std::ranges::find(items_, item) == items_.end())
      items_.push_back(item);
  }

  std::optional<std::uint32_t> take() {
    return next_ < items_.size() ? std::optional(items_[next_++]) : std::nullopt;
  }

 private:
  std::vector<std::uint32_t> items_;
  std::size_t next_ = 0;
};

}  // namespace

CodeMap::CodeMap(const Memory& memory, Range code, const Scopes& scopes) : code_(code) {
  const auto bytes = memory.bytes(code.begin, code.size());
  Address last_mark = 0;
  for (Address address = code.begin; address < code.end;) {
    const auto instruction =
        cpu::decode_flow(std::string_view(bytes).substr(address - code.begin), address);
    const Address place = instruction.flow == Flow::call ? instruction.end : address;
    const bool is_marked = place != last_mark && scopes.has_mark(place);
    if (is_marked) last_mark = place;
    if (is_marked || (instruction.flow != Flow::next && instruction.flow != Flow::call)) {
      points_.push_back({offset_of(instruction.end), offset_of(instruction.target),
                         is_marked ? offset_of(place) : 0, instruction.flow});
    }
    address = instruction.end;
  }
  link();
}

void CodeMap::link() {
  for (std::uint32_t index = 0; index < points_.size(); ++index) {
    auto& point = points_[index];
    if (!point.jumps()) continue;
    jumps_.push_back({point.target, index});
    // A check that fails goes straight to a call, which has the check's position.
    const std::uint32_t next = point_from(point.target);
    if (point.flow == Flow::branch && point.mark == 0 && next > index && next < points_.size() &&
        points_[next].flow == Flow::call)
      point.mark = points_[next].mark;
  }
  std::ranges::sort(jumps_, {}, &Jump::target);
}

std::uint32_t CodeMap::offset_of(Address address) const {
  return static_cast<std::uint32_t>(std::min(address - code_.begin, code_.size()));
}

std::uint32_t CodeMap::point_from(std::uint32_t offset) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(points_, offset, {}, &Point::end) -
                                    points_.begin());
}

std::optional<Address> CodeMap::mark_after(Address address) const {
  Queue points;
  points.add(point_from(offset_of(address)));
  while (const auto index = points.take()) {
    if (*index >= points_.size()) continue;
    const Point& point = points_[*index];
    if (point.mark != 0) return code_.begin + point.mark;
    if (point.goes_on()) points.add(*index + 1);
    if (point.jumps()) points.add(point_from(point.target));
  }
  return std::nullopt;
}

std::vector<Address> CodeMap::marks_before(Address address) const {
  std::vector<Address> marks;
  Queue offsets;
  const auto come_from = [&](const Point& point) {
    if (point.mark != 0) return marks.push_back(code_.begin + point.mark);
    offsets.add(point.end - 1);
  };
  offsets.add(offset_of(address));
  while (const auto offset = offsets.take()) {
    const std::uint32_t index = point_from(*offset);
    const std::uint32_t start = index != 0 ? points_[index - 1].end : 0;
    if (index != 0 && points_[index - 1].goes_on()) come_from(points_[index - 1]);
    for (auto jump = std::ranges::lower_bound(jumps_, start, {}, &Jump::target);
         jump != jumps_.end() && jump->target <= *offset; ++jump)
      come_from(points_[jump->point]);
  }
  return marks;
}

std::optional<CodeMap::BareLoop> CodeMap::bare_loop_at(Address address) const {
  const std::uint32_t offset = offset_of(address);
  const auto ends_loop = [&](const Point& point) {
    return point.loops() && point.target <= offset;
  };
  const auto last =
      std::find_if(points_.begin() + point_from(offset), points_.end(),
                   [&](const Point& each) { return each.mark != 0 || ends_loop(each); });
  if (last == points_.end() || last->mark != 0) return std::nullopt;
  // An unrolled loop comes after one that runs its first rounds. Any other may be another method's.
  int loops_before = 0;
  for (auto point = std::make_reverse_iterator(last); point != points_.rend(); ++point) {
    const bool is_inside = point->end > last->target;
    if (point->mark != 0)
      return is_inside ? std::nullopt : std::optional(BareLoop{code_.begin + point->mark});
    if (!is_inside && point->loops() && ++loops_before > 1) break;
  }
  return BareLoop();
}

}  // namespace perfhost::java
