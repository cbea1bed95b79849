#include "heap.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "frontend/workflows/reading.hpp"
#include "frontend/workflows/record.hpp"
#include "heap_callers.hpp"
#include "heap_recording.hpp"
#include "heap_source.hpp"

namespace perfhost::profiling {
namespace {

void check_heap_request(const Host& host, const frontend::RecordRequest& request) {
  const auto& sampling = request.recording.sampling;
  if (request.events.names_events() || sampling.frequency || sampling.off_cpu ||
      request.recording.target.system_wide)
    throw UsageError("--heap cannot be combined with -e, -F, -a or --off-cpu");
  if (request.stacks.resolve(host).mode != capture::CallGraph::Mode::automatic)
    throw UsageError("--heap needs --call-graph auto");
}

// Those that the ledger needs.
void play_other(const model::OtherRecord& other, HeapSource& source, Ledger& ledger) {
  if (!other.record) return;
  if (other.record->type() == PERF_RECORD_LOST) source.play_loss();
  ledger.play(*other.record, other.origin.time);
}

// Gives the depth of each block's caller.
std::vector<std::uint32_t> fill_ledger(const Host& host, const std::string& path,
                                       HeapSource& source, Ledger& ledger) {
  auto recording = frontend::open_perf_data(host, perfdata::Input::open(path, true),
                                            {.inlines = false,
                                             .runtime_frames = true,
                                             .details = true,
                                             .other_records = true,
                                             .advice = model::Advice::none,
                                             .downloads = false});
  std::vector<kernel::SampleLayout> layouts;
  for (const auto& event : recording.events()) layouts.emplace_back(event.attributes);
  std::vector<StackId> stacks;
  while (const auto* batch = recording.next()) {
    auto other = batch->others.begin();
    for (std::uint32_t row = 0; row <= batch->count; ++row) {
      for (; other != batch->others.end() && other->next_row <= row; ++other)
        play_other(*other, source, ledger);
      if (row == batch->count) break;
      const kernel::Record record(batch->details.record[row], kernel::ByteOrder::native);
      const auto& layout = layouts[batch->event[row]];
      source.play({recording, batch->event[row], layout.head(record), layout.tail(record)}, ledger);
      stacks.resize(ledger.blocks().size(), batch->stack[row]);
    }
  }
  ledger.close();

  Callers callers(recording);
  std::vector<std::uint32_t> depths;
  depths.reserve(stacks.size());
  for (const StackId stack : stacks) depths.push_back(callers.depth_in(stack));
  return depths;
}

}  // namespace

int record_heap(const Invocation& invocation, frontend::RecordRequest request) {
  const auto& host = invocation.host;
  check_heap_request(host, request);
  const auto machine = kernel::Machine::from_environment();
  const auto& pids = request.recording.target.pids;
  const auto allocators = pids.empty() ? allocators_beyond_preloading(invocation.arguments.front())
                                       : allocators_of_processes(machine, pids);
  const auto source = allocators.empty()
                          ? make_preloading(has_allocator_library(invocation.arguments.front()))
                          : make_probing(machine, allocators);
  source->add_to(request);
  const int status = frontend::record(invocation, request);
  source->end_recording();

  const std::string path = std::filesystem::canonical(request.recording.files.path);
  Ledger ledger;
  const auto depths = fill_ledger(host, path, *source, ledger);
  for (const auto& warning : source->warnings(ledger)) host.warn(warning);
  // By way of another name, so that PATH.old stays the earlier recording.
  const auto copy = fmt::format("{}.{}", path, getpid());
  write_heap_recording(host, path, copy, ledger.blocks(), depths);
  std::filesystem::rename(copy, path);
  return status;
}

}  // namespace perfhost::profiling
