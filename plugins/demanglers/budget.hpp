// A name can refer back to its own parts, so that each few bytes double the work of writing it out.
// libiberty has no limit for that, and no way to be stopped but a jump out of it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

namespace perfhost::demanglers {

// As libiberty's demangle_callbackref. Call it only from the work of within_budget.
void write_output(const char* text, std::size_t size, void* unused);

// What `work` wrote, or an empty string if it returns false. Nothing if it took too much text,
// memory or time. It may be left at any point, so it must own nothing but what libiberty allocates.
std::optional<std::string> within_budget(const std::function<bool()>& work);

}  // namespace perfhost::demanglers
