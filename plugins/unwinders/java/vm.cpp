#include "unwinders/java/vm.hpp"

#include <algorithm>

namespace perfhost::java {

Vm::Vm(const Memory& memory, const Layout& layout, Address stub_list)
    : layout_(layout),
      code_cache_(memory, layout_),
      unloading_(memory, layout_),
      stub_names_(stub_list) {}

Address Vm::call_stub_return(const Memory& memory) {
  if (call_stub_return_ == 0) call_stub_return_ = memory.pointer(layout_.statics.call_stub_return);
  return call_stub_return_;
}

bool Vm::has_ended(const Memory& memory) {
  std::array<char, 1> byte{};
  has_ended_ = has_ended_ || !memory.read(layout_.statics.heaps, byte);
  return has_ended_;
}

// The last samples of a process are unwound after its end, when nothing can be checked. What was
// there shortly before still stands, unless classes were going.
bool Vm::outlasts(Time until, Time time) const {
  return time <= until || (time < until + second && unloading_.quiet_since() + second < time);
}

// For what has just been read. If it replaces what was there lately, a sample may be of either.
Time Vm::start_of_trust(const Memory& memory, Time replaced_was_seen) {
  unloading_.poll(memory);
  const Time time = now();
  return replaced_was_seen != 0 && replaced_was_seen + second > time ? time
                                                                     : unloading_.quiet_since();
}

std::shared_ptr<Code> Vm::code_at(const Moment& moment, Address address) {
  const auto entry = code_.upper_bound(address);
  auto* known = entry != code_.end() && entry->second.thing->blob().code.holds(address)
                    ? &entry->second
                    : nullptr;
  if (known != nullptr && moment.time <= known->until) return known->at(moment.time);
  try {
    if (!has_ended_) {
      if (moment.time > unloading_.polled_at()) unloading_.poll(moment.memory);
      const Time time = now();
      if (known == nullptr || !code_cache_.still_has(moment.memory, known->thing->blob()))
        return read_code(moment, address);
      known->until = time;
      return known->at(moment.time);
    }
  } catch (const BadMemory&) {
    if (!has_ended(moment.memory)) throw;
  }
  const bool stands = known != nullptr &&
                      (!known->thing->blob().is_nmethod() || outlasts(known->until, moment.time));
  return stands ? known->at(moment.time) : nullptr;
}

std::shared_ptr<Code> Vm::read_code(const Moment& moment, Address address) {
  const Time time = now();
  auto code = std::make_shared<Code>(moment.memory, layout_, stub_names_,
                                     code_cache_.blob_at(moment.memory, address));
  const Blob& blob = code->blob();
  require(code_cache_.still_has(moment.memory, blob));  // Or its tables may be another's.

  Time replaced_was_seen = 0;
  for (auto old = code_.upper_bound(blob.code.begin);
       old != code_.end() && old->second.thing->blob().code.begin < blob.code.end;
       old = code_.erase(old))
    replaced_was_seen = std::max(replaced_was_seen, old->second.until);
  const bool is_lasting = !blob.is_nmethod() && replaced_was_seen == 0;
  const Time from = is_lasting ? 0 : start_of_trust(moment.memory, replaced_was_seen);
  return (code_[blob.code.end] = {code, from, time}).at(moment.time);
}

// An nmethod has its number, but nothing tells a method from an earlier one that lay in the same
// place. So no span of a method reaches across an unloading.
std::shared_ptr<const Method> Vm::method_at(const Moment& moment, Address address) {
  const auto entry = methods_.find(address);
  auto* known = entry != methods_.end() ? &entry->second : nullptr;
  if (known != nullptr && moment.time <= known->until) return known->at(moment.time);
  if (!has_ended_ && moment.time > unloading_.polled_at()) unloading_.poll(moment.memory);
  if (moment.time < unloading_.quiet_since()) return nullptr;
  if (known != nullptr && known->from < unloading_.quiet_since()) known = nullptr;
  try {
    if (!has_ended_) {
      // While no class goes, only a redefinition frees a method, and a glance shows that.
      if (known == nullptr || !unloading_.is_counted() ||
          !known->thing->is_still_there(moment.memory, layout_))
        return read_method(moment, address, known);
      known->until = unloading_.polled_at();
      return known->at(moment.time);
    }
  } catch (const BadMemory&) {
    unloading_.poll(moment.memory);
    if (moment.time < unloading_.quiet_since()) return nullptr;
    if (!has_ended(moment.memory)) throw;
  }
  const bool stands = known != nullptr && outlasts(unloading_.polled_at(), moment.time);
  return stands ? known->at(moment.time) : nullptr;
}

std::shared_ptr<const Method> Vm::read_method(const Moment& moment, Address address,
                                              const Known<const Method>* known) {
  const Time time = now();
  auto method = std::make_shared<const Method>(moment.memory, layout_, address);
  const bool is_same = known != nullptr && *known->thing == *method;
  const Time from = start_of_trust(moment.memory, known != nullptr && !is_same ? known->until : 0);
  // It may then be dead, and its successor would pass for it.
  if (moment.time < unloading_.quiet_since()) return nullptr;
  return (methods_[address] = {std::move(method), is_same ? known->from : from, time})
      .at(moment.time);
}

}  // namespace perfhost::java
