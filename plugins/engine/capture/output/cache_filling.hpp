#pragma once

#include <span>

#include "engine/capture/output/record_sink.hpp"
#include "engine/symbols/store/build_id_cache.hpp"

namespace perfhost::capture {

// Keeps the files that a finished recording needs. Returns why any of them was not kept.
std::vector<std::string> fill_cache(const cache::BuildIdCache& cache,
                                    const kernel::Machine& machine, const symbols::HeldFiles& held,
                                    std::span<const perfdata::BuildId> sampled,
                                    const Totals& totals);

}  // namespace perfhost::capture
