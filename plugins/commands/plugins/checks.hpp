#pragma once

#include <perfhost/host.hpp>

namespace perfhost::plugins {

// Loads a provider in a child process, and uses it there as far as that has no effect outside.
// Gives what is wrong with it, or nothing.
std::string find_fault(const Host& host, const perfhost_provider& provider);

}  // namespace perfhost::plugins
