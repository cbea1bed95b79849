#include "unwinders/java/code.hpp"

#include <algorithm>

namespace perfhost::java {
namespace {

std::string as_stub(const std::string& name) {
  return name.substr(0, name.ends_with(" stub") ? name.size() - 5 : name.size()) + " [stub]";
}

// How many of their scopes are the same calls of the same methods.
std::size_t shared_depth(const Position& one, const Position& other) {
  const auto [mine, theirs] = std::ranges::mismatch(one, other);
  const bool is_same_method =
      mine != one.end() && theirs != other.end() && mine->method == theirs->method;
  return static_cast<std::size_t>(mine - one.begin()) + (is_same_method ? 1 : 0);
}

}  // namespace

Code::Code(const Memory& memory, const Layout& layout, StubNames& stub_names, Blob blob)
    : layout_(layout), stub_names_(stub_names), blob_(std::move(blob)) {
  if (blob_.kind == Blob::Kind::compiled) scopes_ = Scopes(memory, layout, blob_);
  if (blob_.kind == Blob::Kind::interpreter)
    interpreter_ = std::make_unique<Interpreter>(memory, layout, blob_.code);
}

Site& Code::site_at(const Memory& memory, Place place) {
  const std::uint64_t key = 2 * (place.address - blob_.code.begin) + (place.is_return ? 1 : 0);
  const auto known = sites_.find(key);
  return known != sites_.end() ? known->second
                               : sites_.emplace(key, make_site(memory, place)).first->second;
}

Site Code::make_site(const Memory& memory, Place place) {
  Site site;
  if (place.is_return && !scopes_.has_mark(place.address) && !follows_call(memory, place.address)) {
    site.is_possible = false;
  } else if (const auto* part = interpreter_ ? interpreter_->frameless_at(place.address) : nullptr) {
    site.rules = rules_in_interpreter(memory, *part, place.address);
    if (!part->name.empty()) site.stub_name = as_stub(part->name);
  } else if (!blob_.is_nmethod()) {
    site.stub_name = as_stub(stub_names_.name_at(memory, blob_, place.address));
    site.rules = rules_in_stub(memory, blob_, site.stub_name, place);
  } else {
    site.rules = rules_in_nmethod(memory, blob_, scopes_, place);
    // A stub for a call runs for the callee, and the return address is in this very method.
    const Range call_stubs{blob_.nmethod.stubs, blob_.nmethod.exception_handler};
    if (blob_.kind != Blob::Kind::compiled || !call_stubs.holds(place.address))
      site.position = position_at(memory, place);
  }
  return site;
}

bool Code::follows_call(const Memory& memory, Address address) const {
  return cpu::ends_with_call(memory.bytes(address - 8, 8));
}

Position Code::position_at(const Memory& memory, Place place) {
  Position position;
  if (place.is_return && scopes_.has_mark(place.address)) {
    position = scopes_.position_at(layout_, place.address);
  } else if (!scopes_.next_mark(blob_.code.begin) ||
             place.address < displaced(blob_.code.begin, blob_.frame_complete_offset)) {
    // Only the method itself is known.
  } else if (!scopes_.covers_all_code()) {
    position = position_between_marks(memory, place.address);
  } else if (const auto mark = scopes_.next_mark(place.address + 1)) {
    position = scopes_.position_at(layout_, *mark);
  }
  if (position.empty()) return {{.method = blob_.nmethod.method}};
  require(position.front().method == blob_.nmethod.method);
  return position;
}

// The next mark alone would often give the time of one inlined method to the one after it. So an
// instruction is in an inlined method only if it lies between two marks of that method.
Position Code::position_between_marks(const Memory& memory, Address address) {
  if (!map_) {
    const Range own_code{blob_.code.begin, std::min(blob_.nmethod.stubs, blob_.code.end)};
    map_ = std::make_unique<CodeMap>(memory, own_code, scopes_);
  }
  const auto before = map_->marks_before(address);
  const auto after = map_->mark_after(address);
  if (!after && before.empty()) return {};
  auto position = scopes_.position_at(layout_, after ? *after : before.front());
  std::size_t depth = 1;
  for (const Address mark : after ? before : std::vector<Address>())
    depth = std::max(depth, shared_depth(position, scopes_.position_at(layout_, mark)));
  position.resize(std::min(depth, position.size()));
  return position;
}

}  // namespace perfhost::java
