#include "frontend/workflows/kept_files.hpp"

#include "engine/capture/output/recording_folder.hpp"
#include "engine/symbols/kernel/kernel_copy.hpp"
#include "engine/symbols/store/debug_downloads.hpp"

namespace perfhost::frontend {
namespace {

void fill_cache_further(const Host& host, const kernel::Machine& machine,
                        const RecordRequest& request, const capture::RecordResult& result) {
  const auto cache = cache::BuildIdCache::of(host);
  if (!cache) return;
  if (!request.kernel_image.empty())
    cache->add(cache::Source::open(machine, request.kernel_image), cache::Method::copy);
  if (!request.debug_servers) return;
  std::vector<symbols::RecordedFile> files;
  for (const auto& build : result.sampled_builds) {
    if (!build.in_kernel) files.push_back({build.path, build.bytes});
  }
  for (const auto& problem : download_debug_files(host, *cache, files, *request.debug_servers))
    host.warn(problem);
}

}  // namespace

void check_kept_files(const Host& host, const kernel::Machine& machine,
                      const RecordRequest& request) {
  const auto& files = request.recording.files;
  if ((request.debug_servers || !request.kernel_image.empty()) &&
      (files.build_ids < capture::BuildIds::cached || !cache::BuildIdCache::of(host)))
    throw UsageError("--debuginfod and --vmlinux fill the build-id cache, and that is turned off");
  if (request.debug_servers) cache::check_debug_servers(*request.debug_servers);
  if (!request.kernel_image.empty()) {
    symbols::locate_kernel_image({.kernel_build_id = machine.kernel_build_id(),
                                  .paths = {.kernel_image = request.kernel_image}});
  }
  if (!request.copies_kernel) return;
  if (files.appends || files.rotation.is_on() || files.keeping.is_on())
    throw UsageError("--kcore cannot be combined with --append, --switch-output or --keep");
  symbols::check_kernel_can_be_copied(machine);
}

void keep_files(const Host& host, const kernel::Machine& machine, const RecordRequest& request,
                const capture::RecordResult& result) try {
  if (request.copies_kernel) capture::add_kernel_copy(machine, result.path);
  fill_cache_further(host, machine, request, result);
} catch (const std::runtime_error& error) {
  throw Error(result.path + " is whole, but what goes with it could not be kept: " + error.what());
}

}  // namespace perfhost::frontend
