// A copy of a running kernel's code, as perf keeps it: a folder with kallsyms, modules and kcore.
#pragma once

#include <filesystem>
#include <vector>

#include "engine/symbols/origin.hpp"

namespace perfhost::symbols {

constexpr std::string_view kernel_copy_in_recording = "kcore_dir";
constexpr auto kernel_copies_in_cache = "[kernel.kcore]";  // Then ID/TIME.

// The original's `proc_root` has the three files. Both throw std::runtime_error with the cause.
void check_kernel_can_be_copied(const kernel::Machine& original);
void copy_kernel(const kernel::Machine& original, const std::filesystem::path& folder);

// Has the copy in a recording's folder stand for the kernel, unless the user gave another.
SearchPaths with_kernel_copy(SearchPaths paths, const std::filesystem::path& recording_folder);

// The copy that a kallsyms file is part of.
kernel::Machine copy_with(const std::filesystem::path& kallsyms);

// The cache's folders for the recorded build, newest first. While that build runs, those with other
// modules are left out, since the running kernel names more.
std::vector<std::filesystem::path> cached_kernel_copies(const Origin& origin);

}  // namespace perfhost::symbols
