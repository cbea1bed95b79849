#pragma once

#include "call.hpp"
#include "kernel_enums.hpp"

namespace perfhost::trace {

// Such as `dfd: CWD, filename: "/etc/passwd", flags: RDONLY`.
void append_arguments(const Call& call, KernelEnums& enums, std::string& text);
// Such as "3" or "-1 ENOENT (No such file or directory)".
void append_result(const Call& call, std::string& text);
std::string error_name(int error);

// As in a C string, so that no byte can act on a terminal or end a line.
void append_escaped(std::string_view bytes, std::string& text);

}  // namespace perfhost::trace
