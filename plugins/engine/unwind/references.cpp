#include "engine/unwind/references.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <tuple>

namespace perfhost::unwind {

References::Window References::window_around(const MachineCode& code, std::uint64_t address) {
  constexpr std::uint64_t largest_whole = 8 << 20;
  constexpr std::uint64_t step = 1 << 20;
  std::uint64_t size = 0;
  for (const auto& segment : code.image.segments())
    size += segment.is_code ? segment.bytes.size() : 0;
  if (size <= largest_whole) return {};
  const std::uint64_t own = address / step * step;
  return {own - std::min(own, step), own + 2 * step};
}

References::References(const MachineCode& code, Window window) : code_(code) {
  for (const std::uint64_t start : code.image.function_symbols())
    all_.push_back({start, 0, Reference::Kind::symbol});
  // Some linkers leave a pointer's value to its relocation alone.
  for (const auto& slot : code.image.slots()) {
    if (slot.function != 0) all_.push_back({slot.function, 0, Reference::Kind::pointer});
  }
  for (const bool is_code : {true, false}) {
    std::size_t left = 64 << 20;
    for (auto segment : code.image.segments()) {
      if (segment.is_code != is_code || (!is_code && !segment.has_pointers)) continue;
      if (is_code) {
        const auto inside = [&](std::uint64_t address) {
          return std::min<std::uint64_t>(address - std::min(address, segment.address),
                                         segment.bytes.size());
        };
        const std::uint64_t first = inside(window.start);
        segment.bytes = segment.bytes.substr(first, inside(window.end) - first);
        segment.address += first;
      }
      segment.bytes = segment.bytes.substr(0, left);
      left -= segment.bytes.size();
      is_code ? code.instruction_set.find_references(code.image, segment, all_)
              : add_pointers(segment, window);
    }
  }
  std::erase_if(all_, [&](const Reference& each) {
    return (each.target < window.start || each.target >= window.end) &&
           code.image.is_code(each.target);
  });
  std::ranges::sort(all_, {}, [](const Reference& each) {
    return std::tie(each.target, each.kind, each.source);
  });
  drop_repeats();
  std::ranges::copy_if(all_, std::back_inserter(to_functions_),
                       [](const auto& each) { return each.kind <= Reference::Kind::call; });
}

void References::add_pointers(const CodeImage::Segment& data, Window window) {
  const std::size_t size = code_.architecture.word_size;
  for (std::size_t at = -data.address % size; at + size <= data.bytes.size(); at += size) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.bytes.data() + at, size);
    if (word > window.start && word < window.end && code_.image.is_code(word))
      all_.push_back({word, 0, Reference::Kind::pointer});
  }
}

// A function may have thousands of callers, and a few show that it is one.
void References::drop_repeats() {
  constexpr std::size_t enough = 4;
  std::size_t kept = 0;
  for (const auto& each : all_) {
    const auto* earlier = kept >= enough ? &all_[kept - enough] : nullptr;
    if (earlier == nullptr || earlier->target != each.target || earlier->kind != each.kind)
      all_[kept++] = each;
  }
  all_.resize(kept);
  all_.shrink_to_fit();
}

std::vector<Reference>::const_iterator References::first_from(std::uint64_t address) const {
  return std::ranges::lower_bound(all_, address, {}, &Reference::target);
}

std::uint64_t References::next_target(std::uint64_t address) const {
  const auto next = first_from(address + 1);
  return next != all_.end() ? next->target : UINT64_MAX;
}

bool References::is_real(const Reference& reference) {
  if (reference.source == 0) return true;
  const auto [known, is_new] = is_instruction_.try_emplace(reference.source);
  if (!is_new) return known->second;
  const auto instruction = code_.at(reference.source);
  const bool only_learns_address = instruction.is_call && instruction.flow != Flow::call &&
                                   instruction.target == reference.source + instruction.length;
  known->second = !only_learns_address && code_.starts_instruction(reference.source);
  return known->second;
}

bool References::is_far_jump(const Reference& reference) {
  if (reference.kind != Reference::Kind::jump) return false;
  const auto [low, high] = std::minmax(reference.source, reference.target);
  const auto first = std::ranges::upper_bound(to_functions_, low, {}, &Reference::target);
  const auto last = std::ranges::upper_bound(to_functions_, high, {}, &Reference::target);
  constexpr std::ptrdiff_t too_many_to_be_false = 64;
  return (last - first >= too_many_to_be_false ||
          std::any_of(first, last, [&](const auto& each) { return is_real(each); })) &&
         is_real(reference);
}

bool References::is_function(std::uint64_t address) {
  return std::ranges::any_of(to(address), [&](const auto& each) { return is_to_function(each); });
}

bool References::leads_to_function(std::uint64_t address) {
  address = code_.past_padding(address);
  return is_function(address) ||
         (std::ranges::count(to(address), Reference::Kind::pointer, &Reference::kind) != 0 &&
          code_.pushes_callee_saved(address));
}

bool References::is_entered_from_afar(std::uint64_t address) {
  const std::uint64_t next = code_.past_padding(address);
  return leads_to_function(next) || std::ranges::any_of(to(next), [&](const auto& each) {
           return is_far_jump(each) ||
                  (each.kind == Reference::Kind::pointer && next != address && is_real(each));
         });
}

}  // namespace perfhost::unwind
