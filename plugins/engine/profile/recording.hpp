#pragma once

#include <memory>
#include <perfhost/host.hpp>

#include "perfdata/reader.hpp"
#include "profile/batch.hpp"
#include "profile/names.hpp"
#include "symbols/origin.hpp"

namespace perfhost::profile {

class ProgressBar;
class Resolver;

struct ReadSettings {
  bool stacks = true;
  bool inlines = true;
  bool ordered_samples = true;  // Sums do not need it.
  bool progress = false;
  bool hardware_trace = true;  // Whether the user expects to see one that the recording has.
};

// An open recording: its samples in batches, and what their ids stand for.
class Recording {
 public:
  Recording(perfdata::Input input, const ReadSettings& settings);
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording();

  const perfdata::Reader& reader() const { return reader_; }
  const std::vector<perfdata::Event>& events() const { return reader_.metadata().events; }
  const Catalog& catalog() const { return catalog_; }
  Names& names() { return names_; }
  bool has_stacks() const;

  // Valid until the next call. Null at the end.
  const Batch* next();
  void skip_to_end();

  // Ends the progress bar, and warns of what the user should know about the result.
  void conclude(const Host& host);

 private:
  ReadSettings settings_;
  std::unique_ptr<ProgressBar> progress_;
  perfdata::Reader reader_;
  symbols::Origin origin_;
  Catalog catalog_;
  WorkerPool workers_;  // After the catalog, so that its threads end before the binaries do.
  Names names_;
  std::unique_ptr<Resolver> resolver_;
  Batch batch_;
};

bool has_stacks(const perfdata::Event& event);

}  // namespace perfhost::profile
