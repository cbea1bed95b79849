#pragma once

#include <string_view>

namespace perfhost::kernel {

// The vdso that this x86-64 kernel gives to 32-bit programs. Empty if it runs none. The first call
// starts a process, since only such a program can see it.
std::string_view compat_vdso();

}  // namespace perfhost::kernel
