#include "engine/unwind/references.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace perfhost::unwind {
namespace {

constexpr std::size_t most_scanned_bytes = 64 << 20;
constexpr std::ptrdiff_t most_references_passed = 8192;

}  // namespace

References::References(const MachineCode& code) : code_(code) {
  for (const std::uint64_t start : code.image.function_symbols())
    all_.push_back({start, 0, Reference::Kind::symbol});
  std::size_t left = most_scanned_bytes;
  for (const bool is_code : {true, false}) {
    for (auto segment : code.image.segments()) {
      if (segment.is_code != is_code) continue;
      segment.bytes = segment.bytes.substr(0, left);
      left -= segment.bytes.size();
      if (is_code) code.instruction_set.find_references(code.image, segment, all_);
      // Some linkers put constants in with the code.
      add_pointers(segment);
    }
  }
  const auto key = [](const Reference& each) {
    return std::tie(each.target, each.kind, each.source);
  };
  std::ranges::sort(all_, {}, key);
  // A function may have thousands of callers, and a few show that it is one.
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

void References::add_pointers(const CodeImage::Segment& data) {
  const std::size_t size = code_.architecture.word_size;
  for (std::size_t at = -data.address % size; at + size <= data.bytes.size(); at += size) {
    std::uint64_t word = 0;
    std::memcpy(&word, data.bytes.data() + at, size);
    if (word != 0 && code_.image.is_code(word)) all_.push_back({word, 0, Reference::Kind::pointer});
  }
}

// The scan took any bytes for instructions. Decoding from well before falls into step with them.
bool References::is_real(const Reference& reference) {
  if (reference.source == 0 || code_.instruction_set.call_lengths.size() == 1) return true;
  const auto [known, is_new] = is_instruction_.try_emplace(reference.source);
  if (!is_new) return known->second;
  constexpr std::size_t run_up = 48;
  std::uint64_t at = reference.source - code_.image.code_before(reference.source, run_up).size();
  while (at < reference.source) at += std::max<unsigned>(code_.at(at).length, 1);
  const auto instruction = code_.at(reference.source);
  const bool only_learns_address = instruction.is_call && instruction.flow != Flow::call;
  return known->second = at == reference.source && !only_learns_address;
}

References::Iterator References::first_from(std::uint64_t address) const {
  return std::ranges::lower_bound(all_, address, {}, &Reference::target);
}

bool References::is_called(std::uint64_t address) {
  return std::any_of(first_from(address), first_from(address + 1),
                     [&](const auto& each) { return is_start(each); });
}

bool References::crosses_start(const Reference& jump) {
  const auto first = first_from(std::min(jump.source, jump.target) + 1);
  const auto last = first_from(std::max(jump.source, jump.target) + 1);
  return last - first > most_references_passed ||
         std::any_of(first, last, [&](const auto& each) { return is_start(each); });
}

bool References::is_entered(std::uint64_t address) {
  return std::any_of(first_from(address), first_from(address + 1), [&](const auto& each) {
    if (each.kind == Reference::Kind::jump) return is_real(each) && crosses_start(each);
    return is_start(each);
  });
}

// Goes back as far as a certain start. Returns the sources of jumps into that stretch from outside.
std::vector<std::uint64_t> References::add_starts_before(std::uint64_t address,
                                                         std::vector<Start>& starts) {
  constexpr std::size_t most_taken = 24;
  constexpr std::size_t most_jumps = 6;
  const std::size_t first = starts.size();
  std::vector<std::uint64_t> sources;
  const auto end = first_from(address + 1);
  for (auto each = end; each != all_.begin() && end - each < most_references_passed;) {
    --each;
    if (is_start(*each)) {
      starts.insert(starts.begin() + static_cast<std::ptrdiff_t>(first), {each->target, true});
      break;
    }
    if (each->kind == Reference::Kind::jump) {
      if (sources.size() < most_jumps && crosses_start(*each) && is_real(*each))
        sources.push_back(each->source);
    } else if (each->kind == Reference::Kind::pointer && starts.size() - first < most_taken &&
               (starts.size() == first || starts.back().address != each->target) &&
               is_real(*each)) {
      starts.push_back({each->target, false});
    }
  }
  return sources;
}

std::vector<References::Start> References::starts_for(std::uint64_t address) {
  std::vector<Start> starts;
  // A cold part, and a function that has only tail calls, are reached by jumps alone.
  for (const std::uint64_t source : add_starts_before(address, starts))
    add_starts_before(source, starts);
  // Those jumps may be too short for the scan.
  constexpr std::uint64_t short_jump = 128;
  for (auto each = first_from(address + 1);
       each != all_.end() && each->target < address + 4 * short_jump; ++each) {
    if (is_start(*each)) {
      starts.push_back({each->target, true});
      break;
    }
  }
  return starts;
}

}  // namespace perfhost::unwind
