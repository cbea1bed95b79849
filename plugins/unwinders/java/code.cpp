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
  } else if (const auto* part =
                 interpreter_ ? interpreter_->frameless_at(place.address) : nullptr) {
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
  const bool is_marked = place.is_return && scopes_.has_mark(place.address);
  auto position = is_marked ? scopes_.position_at(layout_, place.address)
                            : unmarked_position(memory, place.address);
  if (position.empty()) return {{.method = blob_.nmethod.method}};
  require(position.front().method == blob_.nmethod.method);
  return position;
}

// Empty if only the method itself is known.
Position Code::unmarked_position(const Memory& memory, Address address) {
  const bool is_in_prologue = address < displaced(blob_.code.begin, blob_.frame_complete_offset);
  if (is_in_prologue || scopes_.is_empty()) return {};
  if (!map_) {
    const Range own_code{blob_.code.begin, std::min(blob_.nmethod.stubs, blob_.code.end)};
    map_ = std::make_unique<CodeMap>(memory, own_code, scopes_);
  }
  const auto before = map_->marks_before(address);
  auto position = position_between(before, map_->mark_after(address));
  const auto loop = map_->bare_loop_at(address);
  if (!loop) return position;

  const auto loop_at = [&](const Scope& scope) {
    return Method(memory, layout_, scope.method).loop_at(memory, scope.bytecode_index);
  };
  // The checks that were hoisted out of a loop have the position of its entry.
  if (loop->mark_before && std::ranges::count(before, *loop->mark_before) != 0) {
    auto hoisted = scopes_.position_at(layout_, *loop->mark_before);
    if (loop_at(hoisted.back()) == Method::InLoop::at_entry) return hoisted;
  }
  // Or else the marks may be of what the loop calls, in its first and last rounds.
  for (std::size_t depth = position.size(); depth != 0; --depth) {
    if (loop_at(position[depth - 1]) == Method::InLoop::no) continue;
    position.resize(depth);
    break;
  }
  return position;
}

// The next mark alone would often give the time of one inlined method to the one after it. So an
// instruction is in an inlined method only if it lies between two marks of that method.
Position Code::position_between(std::span<const Address> before,
                                std::optional<Address> after) const {
  if (!after)
    return before.empty() ? Position() : Position{scopes_.position_at(layout_, before[0]).front()};
  auto position = scopes_.position_at(layout_, *after);
  std::size_t depth = 1;
  for (const Address mark : before)
    depth = std::max(depth, shared_depth(position, scopes_.position_at(layout_, mark)));
  position.resize(depth);
  return position;
}

}  // namespace perfhost::java
