#include "frontend/workflows/live_records.hpp"

#include <utility>

#include "frontend/workflows/reading.hpp"

namespace perfhost::frontend {

LiveRecords::LiveRecords(const Host& host, const kernel::Machine& machine, const Stream& stream,
                         Supply supply)
    : stream_(stream),
      supply_(std::move(supply)),
      rewriter_(machine, stream.events,
                {.keeps_switches = true, .host = host, .link = stream.link}),
      marks_(rewriter_.names()) {}

std::unique_ptr<sources::LiveSource> LiveRecords::make_source(const Host& host) {
  return std::make_unique<sources::LiveSource>(host, with_settings(host, stream_.settings),
                                               rewriter_.stored_events(), stream_.features,
                                               [this](std::string& out) { return fill(out); });
}

bool LiveRecords::fill(std::string& out) {
  constexpr std::size_t most_at_once = 1 << 20;
  out = std::exchange(marks_, {});
  if (waiting_.empty()) {
    const auto more = supply_();
    if (!more) return !out.empty();
    waiting_ = *more;
  }
  while (!waiting_.empty() && out.size() < most_at_once) {
    const kernel::Record record(waiting_.data(), kernel::ByteOrder::native);
    rewriter_.play(record, rewriter_.index().time_of(record), out);
    waiting_.remove_prefix(record.size());
  }
  return true;
}

}  // namespace perfhost::frontend
