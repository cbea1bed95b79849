// From addresses back to words.
#pragma once

#include "engine/probes/places.hpp"

namespace perfhost::probes {

// "FUNCTION+OFFSET"
std::string offset_text(const Program& program, std::uint64_t address);

// Such as "on work:4@src/a.c in /bin/a with count".
std::string describe(const kernel::Probe& probe, Program& program, const Place& place);

// The same for a probe that the kernel lists. `program_for` may give null: the file may be gone.
std::string describe_listed(const kernel::Probe& probe,
                            const std::function<Program*(const std::string& path)>& program_for);

}  // namespace perfhost::probes
