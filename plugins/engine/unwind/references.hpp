#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "engine/unwind/machine_code.hpp"

namespace perfhost::unwind {

// What points where in a program. That tells where its functions start and its jump tables end.
class References {
 public:
  struct Window {
    std::uint64_t start = 0;
    std::uint64_t end = UINT64_MAX;

    auto operator<=>(const Window&) const = default;
  };
  // A large program has tables for nearly all of its code, and is not worth reading whole for the
  // rest. So this is the code near the address, or else all.
  static Window window_around(const MachineCode& code, std::uint64_t address);

  // Of the code, it reads only what is in the window.
  References(const MachineCode& code, Window window);

  // Those with a target up to the address, the nearest first. Each must pass `is_real`.
  auto up_to(std::uint64_t address) const {
    constexpr std::ptrdiff_t most = 8192;
    const auto end = first_from(address + 1);
    return std::span(end - std::min(most, end - all_.begin()), end) | std::views::reverse;
  }
  // Whether it comes from an instruction, and not from bytes that look like one.
  bool is_real(const Reference& reference);
  bool is_to_function(const Reference& reference) {
    return reference.kind <= Reference::Kind::call && is_real(reference);
  }
  // Whether another function starts between its two ends.
  bool is_far_jump(const Reference& reference);

  // The first after the address, or the highest number.
  std::uint64_t next_target(std::uint64_t address) const;
  bool is_function(std::uint64_t address);
  // These two pass over padding. If either holds, code does not just run on to the address.
  bool leads_to_function(std::uint64_t address);
  bool is_entered_from_afar(std::uint64_t address);

 private:
  void add_pointers(const CodeImage::Segment& data, Window window);
  void drop_repeats();
  std::vector<Reference>::const_iterator first_from(std::uint64_t address) const;
  std::span<const Reference> to(std::uint64_t address) const {
    return {first_from(address), first_from(address + 1)};
  }

  const MachineCode& code_;
  std::vector<Reference> all_;           // By target, and then by kind.
  std::vector<Reference> to_functions_;  // Those of them that are symbols or calls.
  boost::unordered_flat_map<std::uint64_t, bool> is_instruction_;
};

}  // namespace perfhost::unwind
