#include "engine/unwind/listed_frames.hpp"

#include <perfhost/frame_list.h>

namespace perfhost::unwind {
namespace {

// What is behind a perfhost_listed_stack. It builds the stack anew, from its innermost frame.
struct ListedMerge {
  Claim& claim;
  const Sampled& sampled;
  const StackCopy& copy;
  UserStack& stack;
  std::vector<std::size_t> native_indexes = {};
  std::vector<std::uint64_t> merged = {};
  std::size_t next_address = 0;
  std::size_t next_folded = 0;

  void take_natives_before(std::size_t end) {
    for (; next_address < end; ++next_address) {
      if (next_folded < stack.folded.size() && stack.folded[next_folded].index == next_address)
        stack.folded[next_folded++].index = merged.size();
      merged.push_back(stack.addresses[next_address]);
    }
  }

  void add(std::size_t native, const AddedFrame& frame) {
    take_natives_before(native < native_indexes.size() ? native_indexes[native] + 1
                                                       : stack.addresses.size());
    if (merged.size() >= model::Cut::most_frames) return;
    if (const std::uint64_t address = (*sampled.add_frame)(frame)) merged.push_back(address);
  }
};

}  // namespace

void add_listed_frames(CodeView& code, const Sampled& sampled, const StackCopy& copy,
                       UserStack& stack) {
  auto* claim = code.lister();
  if (claim == nullptr || code.has_missed()) return;
  ListedMerge merge{*claim, sampled, copy, stack};
  std::vector<perfhost_native_frame> natives;
  for (const auto& [index, bottom, top] : stack.folded) {
    // Each address but the first is one past its instruction's byte.
    const auto place = code.place_of(stack.addresses[index], index != 0, *claim);
    if ((place.flags & PERFHOST_PLACE_IN_FILE) == 0) continue;
    natives.push_back({place.offset, bottom, top});
    merge.native_indexes.push_back(index);
  }

  auto listed = *sampled.listed;
  listed.size = sizeof(listed);
  listed.pid = sampled.head.pid;
  listed.file_start = code.start_of(claim->file());
  listed.native_frames = natives.data();
  listed.native_count = natives.size();
  listed.is_whole = stack.cut == model::Cut::Cause::none ? 1 : 0;
  listed.self = &merge;
  listed.read_word = [](void* self, std::uint64_t address, std::uint64_t* word) {
    const auto found = static_cast<ListedMerge*>(self)->copy.word_at(address);
    *word = found.value_or(0);
    return found ? 1 : 0;
  };
  listed.add_frame = [](void* self, std::size_t native, perfhost_string name, perfhost_string path,
                        std::uint32_t line) {
    auto& own = *static_cast<ListedMerge*>(self);
    guarded([&] { own.add(native, {own.claim.name(), view(name), view(path), line}); });
  };
  claim->add_listed_frames(listed);
  merge.take_natives_before(stack.addresses.size());
  stack.addresses.swap(merge.merged);
}

}  // namespace perfhost::unwind
