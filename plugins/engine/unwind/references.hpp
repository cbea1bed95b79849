#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/unwind/machine_code.hpp"

namespace perfhost::unwind {

// All that points into a program's code, which tells where its functions start.
class References {
 public:
  explicit References(const MachineCode& code);

  // Where the function that has this instruction may start, the likeliest first.
  struct Start {
    std::uint64_t address;
    bool is_certain;  // Or else its address is only taken, as that of a switch's case may be.
  };
  std::vector<Start> starts_for(std::uint64_t address);

  bool is_called(std::uint64_t address);
  // Whether code comes to it from afar, so that it need not be where the call before it returns.
  bool is_entered(std::uint64_t address);

 private:
  using Iterator = std::vector<Reference>::const_iterator;

  void add_pointers(const CodeImage::Segment& data);
  bool is_real(const Reference& reference);
  bool is_start(const Reference& reference) {
    return reference.kind <= Reference::Kind::call && is_real(reference);
  }
  bool crosses_start(const Reference& jump);
  Iterator first_from(std::uint64_t address) const;
  std::vector<std::uint64_t> add_starts_before(std::uint64_t address, std::vector<Start>& starts);

  const MachineCode& code_;
  std::vector<Reference> all_;  // By target, and then by kind.
  boost::unordered_flat_map<std::uint64_t, bool> is_instruction_;
};

}  // namespace perfhost::unwind
