// The static markers that <sys/sdt.h> leaves in a program.
#pragma once

#include "engine/probes/variables.hpp"

namespace perfhost::probes {

struct Marker {
  std::string provider;
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t semaphore = 0;  // If there is one, the marker is skipped while this counter is 0.
  std::vector<std::string> operands;  // "SIZE@OPERAND", as the assembler would read it.
};

std::vector<Marker> read_markers(const Program& program);

// The kernel raises a semaphore in the first writable mapping of its page of the file, and lld and
// mold may have that page mapped twice.
bool has_ambiguous_semaphore(const Program& program, const Marker& marker);

// Nothing for an operand that a probe cannot read.
std::optional<Fetch> fetch_operand(const Program& program, const Marker& marker, std::size_t index);

}  // namespace perfhost::probes
