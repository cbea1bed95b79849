// The copies of kernels in the cache, as `[kernel.kcore]/ID/TIME`.
#pragma once

#include "engine/symbols/store/build_id_cache.hpp"

namespace perfhost {

// `core` has kallsyms and modules beside it, in ROOT/proc. Throws std::runtime_error.
cache::Entry add_kernel_copy(const cache::BuildIdCache& cache, const std::filesystem::path& core);

std::vector<cache::Entry> list_kernel_copies(const cache::BuildIdCache& cache);
std::vector<cache::Entry> purge_kernel_copies(const cache::BuildIdCache& cache);

}  // namespace perfhost
