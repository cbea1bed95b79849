#include "frontend/workflows/record_lines.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "support/perf_name.hpp"
#include "support/printable.hpp"

namespace perfhost::frontend {
namespace {

double in_megabytes(std::uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

RecordLines::RecordLines(const Invocation& invocation, const RecordRequest& request)
    : files_(request.recording.files),
      is_perf_(runs_as_perf(invocation)),
      is_quiet_(request.is_quiet) {}

void RecordLines::say(std::string_view text) const {
  if (is_quiet_) return;
  std::fprintf(stderr, "[ %s record: %s ]\n", is_perf_ ? "perf" : "perfhost",
               printable(text).c_str());
}

void RecordLines::tell_switch(const std::string& path) const { say("Dump " + path); }

void RecordLines::tell_time_held(std::chrono::duration<double> held,
                                 std::chrono::duration<double> all) const {
  say(held == all ? fmt::format("The buffers held all {:.2f} s", all.count())
                  : fmt::format("The buffers held the last {:.2f} s of {:.2f} s. --keep holds a "
                                "time of your choice",
                                held.count(), all.count()));
}

void RecordLines::tell_result(const capture::RecordResult& result) const {
  const auto& totals = result.totals;
  const bool is_stamped = is_perf_ && result.path != files_.path;
  if (is_perf_) say(fmt::format("Woken up {} times to write data", result.wakeups));
  if (is_stamped) tell_switch(result.path);
  auto text = fmt::format("Captured and wrote {:.3f} MB {}", in_megabytes(totals.bytes),
                          is_stamped ? files_.path + ".<timestamp>" : result.path);
  if (!is_perf_ || (totals.samples != 0 && !is_stamped && files_.path != "-"))
    text += fmt::format(" ({} samples)", totals.samples);
  if (is_perf_ && files_.compression_level != 0 && totals.packed_bytes != 0) {
    text += fmt::format(", compressed (original {:.3f} MB, ratio is {:.3f})",
                        in_megabytes(totals.plain_bytes),
                        in_megabytes(totals.plain_bytes) / in_megabytes(totals.packed_bytes));
  }
  say(text);
}

}  // namespace perfhost::frontend
