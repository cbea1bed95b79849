// Serves the SDK's threads interface.
#include <perfhost/threads.h>

#include <perfhost/plugin.hpp>

#include "engine/base/executor.hpp"

namespace perfhost::services {
namespace {

perfhost_status run(std::uint64_t count, void* context, perfhost_job job, perfhost_job finish) {
  return guarded([&] {
    Executor executor;
    const auto step = [&](perfhost_job function) {
      return [&, function](std::size_t index) {
        check(function(context, index, static_cast<std::uint32_t>(executor.own_lane())));
      };
    };
    finish != nullptr ? executor.for_each_in_order(count, step(job), step(finish))
                      : executor.for_each_index(count, step(job));
  });
}

constexpr perfhost_threads threads = {
    .size = sizeof(perfhost_threads),
    .count = [] { return static_cast<std::uint32_t>(thread_count()); },
    .run = run};

}  // namespace
}  // namespace perfhost::services

PERFHOST_PLUGIN(perfhost::Provider<perfhost_threads>{PERFHOST_THREADS_1, PERFHOST_THREADS_NAME,
                                                     "Spreads other plugins' work over the CPUs",
                                                     perfhost::services::threads})
