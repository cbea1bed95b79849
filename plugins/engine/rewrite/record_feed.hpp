#pragma once

#include <set>

#include "engine/perfdata/reader.hpp"
#include "engine/rewrite/output.hpp"
#include "engine/sources/hardware-trace/trace_merger.hpp"

namespace perfhost::rewrite {

// Reads a recording. Its header goes to the output, whichever format it was in, and the rest of
// its records to the first stage.
class RecordFeed {
 public:
  RecordFeed(const Host& host, perfdata::Input input);

  perfdata::Reader& reader() { return reader_; }

  // Call these in this order.
  void copy_header(Output& output);
  // `decoded` may be null. Otherwise it adds its samples, which come by time.
  void play(Stage& first, bool by_time, hardware_trace::TraceMerger* decoded);

 private:
  // A record that was read before there was anywhere to send it.
  struct EarlyRecord {
    std::string bytes;
    std::uint64_t offset;
  };

  void observe(kernel::Record record, std::uint64_t offset);
  void send_timed(const perfdata::TimedRecord& timed);
  void send_decoded(const hardware_trace::TraceItem& item);
  void copy_news();
  void send_news();
  void copy_unknown_feature(kernel::Record record);
  void send_trace(kernel::Record record, std::uint64_t offset);

  Host host_;
  Output* output_ = nullptr;
  Stage* first_ = nullptr;
  bool by_time_ = false;
  std::vector<EarlyRecord> early_records_;
  std::string carried_;               // Our own features, as records for a pipe.
  bool has_news_ = false;             // A pipe may add to its header at any time.
  std::vector<std::string> updates_;  // Of events that are not yet copied.
  std::size_t copied_events_ = 0;
  std::set<perfdata::Feature> copied_features_;
  perfdata::Reader reader_;  // Last, since it starts to read at once.
};

}  // namespace perfhost::rewrite
