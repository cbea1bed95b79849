// What differs in a build with sanitizers.
#pragma once

#include <string>

namespace perfhost::test {

void skip_if_sanitizers_interfere();

// Lines for a shell. They set $PRELOAD, which goes before a Python that imports our module.
std::string sanitizer_environment();

}  // namespace perfhost::test
