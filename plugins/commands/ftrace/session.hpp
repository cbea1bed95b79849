#pragma once

#include <functional>
#include <perfhost/command.hpp>

#include "request.hpp"

namespace perfhost::ftrace {

// Where tracefs is. Throws Error unless the tracer can be used.
std::string find_tracefs(const std::string& tracer);

// Traces until the command or the target ends, or an interruption comes, and gives the command's
// status. `visit` gets the kernel's text in whole lines, starting with its heading.
int trace(const Invocation& invocation, const Request& request,
          const std::function<void(std::string_view lines)>& visit);

}  // namespace perfhost::ftrace
