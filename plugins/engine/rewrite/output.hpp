#pragma once

#include <optional>
#include <perfhost/host.hpp>

#include "engine/capture/output/output_file.hpp"
#include "engine/perfdata/writer.hpp"
#include "engine/rewrite/stage.hpp"

namespace perfhost::rewrite {

// The last stage. It writes a file or a pipe, in a form that perf 6.1 reads.
class Output final : public Stage {
 public:
  Output(const Host& host, const std::string& path, kernel::ByteOrder order);

  bool is_pipe() const { return file_.is_stream(); }

  // The header. In a pipe, these take effect for the records that follow.
  void add_event(events::Event event);
  void add_feature(perfdata::Feature feature, std::string content);
  void add_build_id(const perfdata::BuildId& build_id);
  void add_build_ids(std::string_view records);

  // In the place of those so far, before any record.
  void replace_events(std::vector<events::Event> events);

  // Says that the records will come in time order, without round marks.
  void make_rounds() { makes_rounds_ = true; }
  void take(const Item& item) override;
  void flush();
  void finish() override;

 private:
  bool has_place_for(perfdata::Feature feature, std::string_view content);
  void write_trace(const Item& item);
  perfdata::Writer& writer();

  Host host_;
  capture::OutputFile file_;
  kernel::ByteOrder order_;
  bool makes_rounds_ = false;
  std::vector<events::Event> events_;
  perfdata::Features features_;
  std::vector<std::uint32_t> left_out_;     // Features.
  std::vector<perfdata::Section> traces_;   // Where the AUXTRACE records are.
  std::optional<perfdata::Writer> writer_;  // From the first flush.
  std::string buffer_;
};

}  // namespace perfhost::rewrite
