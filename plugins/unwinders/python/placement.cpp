#include "placement.hpp"

#include <algorithm>

namespace perfhost::python {
namespace {

using Places = std::vector<std::size_t>;

// The indexes of the native frames that are the loop's. A compiler moves its rare paths elsewhere,
// where a stripped file has no name for them, but the frame keeps its size.
Places calls_of_loop(CodeRange loop, const ListedStack& stack) {
  const auto natives = stack.native_frames();
  const auto is_in_loop = [&](const auto& frame) {
    return frame.offset - loop.offset < loop.length;
  };
  std::uint64_t size = 0;
  for (const auto& frame : natives) {
    if (is_in_loop(frame)) size = std::max(size, frame.top - frame.bottom);
  }
  const auto find = [&](bool goes_by_size) {
    Places calls;
    for (std::size_t index = 0; index < natives.size(); ++index) {
      const auto& frame = natives[index];
      if (is_in_loop(frame) || (goes_by_size && frame.top - frame.bottom == size))
        calls.push_back(index);
    }
    return calls;
  };
  auto calls = find(false);
  return size != 0 && calls.size() < stack.frames().size() ? find(true) : calls;
}

// Each frame has a call of the loop. The innermost call may have none yet, or no longer, so they
// are paired from the root if that was reached.
Places place_by_count(CodeRange loop, const ListedStack& stack) {
  const auto calls = calls_of_loop(loop, stack);
  const auto count = std::ssize(stack.frames());
  const std::ptrdiff_t shift = stack.is_whole() ? std::ssize(calls) - count : 0;
  Places places;
  for (std::ptrdiff_t index = 0; index < count; ++index) {
    const auto call = static_cast<std::size_t>(std::max<std::ptrdiff_t>(index + shift, 0));
    places.push_back(call < calls.size() ? calls[call] : stack.native_frames().size());
  }
  return places;
}

// The first native frame, from `first` on, that has this address of the stack or lies above it.
std::size_t native_at(std::uint64_t address, std::size_t first, const ListedStack& stack) {
  const auto natives = stack.native_frames();
  const auto found = std::ranges::find_if(natives.subspan(std::min(first, natives.size())),
                                          [&](const auto& frame) { return frame.top > address; });
  const auto index = static_cast<std::size_t>(found - natives.begin());
  return index == natives.size() && stack.is_whole() && index != 0 ? index - 1 : index;
}

// A call of the loop runs many frames, and keeps a struct on the C stack that marks the outermost.
Places place_by_address(const Layout& layout, const ListedStack& stack) {
  const auto frames = stack.frames();
  Places places;
  std::size_t native = 0;
  std::uint64_t cframe = stack.first_link();
  for (std::size_t index = 0; index < frames.size(); ++index) {
    const auto& frame = frames[index];
    if (is_entry_frame(layout, frame)) {
      native = native_at(frame.address, native, stack);
    } else if (layout.minor == 11 &&
               field_in<std::uint8_t>(frame.words[owner_word], layout.owner) != 0) {
      native = native_at(cframe, native, stack);
      cframe = stack.word_at(cframe + layout.previous_cframe).value_or(UINT64_MAX);
    } else {
      continue;
    }
    places.resize(index + 1, native);
  }
  places.resize(frames.size(), native_at(UINT64_MAX, native, stack));
  return places;
}

}  // namespace

bool is_entry_frame(const Layout& layout, const perfhost_listed_frame& frame) {
  constexpr std::uint8_t first_owner_in_c = 3;
  return layout.minor >= 12 &&
         field_in<std::uint8_t>(frame.words[owner_word], layout.owner) >= first_owner_in_c;
}

std::vector<std::size_t> place_frames(const Layout& layout, CodeRange loop,
                                      const ListedStack& stack) {
  return layout.minor >= 11 ? place_by_address(layout, stack) : place_by_count(loop, stack);
}

}  // namespace perfhost::python
