#pragma once

#include <memory>
#include <string>

#include "engine/capture/sample/rewriter.hpp"
#include "engine/perfdata/feature_writer.hpp"
#include "engine/sources/live/live_source.hpp"

namespace perfhost::frontend {

// What a stream of records is like, and how to read it.
struct Stream {
  std::vector<events::Event> events;
  perfdata::Features features;
  model::ReadSettings settings;
  std::shared_ptr<capture::UnwindingLink> link = std::make_shared<capture::UnwindingLink>();
};

// Makes a sampler's records fit for a source, with whole stacks in the place of copies.
class LiveRecords {
 public:
  // Gives the next of the sampler's, which last until the next call. Nothing if there are none.
  using Supply = std::function<std::optional<std::string_view>()>;

  LiveRecords(const Host& host, const kernel::Machine& machine, const Stream& stream,
              Supply supply);

  // It must not outlive this object.
  std::unique_ptr<sources::LiveSource> make_source(const Host& host);

 private:
  bool fill(std::string& out);

  Stream stream_;
  Supply supply_;
  capture::Rewriter rewriter_;
  std::string marks_;  // The records that name the marks of cut stacks, until they are given.
  std::string_view waiting_;
};

}  // namespace perfhost::frontend
