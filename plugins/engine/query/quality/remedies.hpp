// What to do about each flaw. To "record with" an option is to give it to `record` or `profile`, so
// only those that both have are named that way.
#pragma once

#include "engine/model/sample_source.hpp"
#include "engine/query/quality/quality.hpp"

namespace perfhost::query {

struct Runtime;

bool was_unwound_live(const Recording& recording);
// Whether any frame is one that its unwinder added, or is code that it has compiled.
bool shows_program_of(Recording& recording, const Runtime& runtime);

model::Remedy advise_on_names(Recording& recording, FileId id, Occasion occasion);

model::Remedy explain_emptiness(const Recording& recording);
std::string fix_for_losses(std::span<const events::Event> events);

// For stacks that a copy, or the kernel's limit of frames, was too small for. `cut` is from the
// mark that ends a stack which was unwound while recording.
std::string fix_for_short_stacks(std::span<const events::Event> events, const model::Cut& cut = {});

// For stacks that could not be followed out of the file `code`.
std::string fix_for_unwinding(Recording& recording, FileId code, bool was_unwound_live);

}  // namespace perfhost::query
