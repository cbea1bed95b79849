#pragma once

#include <perfhost/host.hpp>

#include "engine/model/catalog.hpp"
#include "engine/model/read_settings.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/sources/records/simpleperf.hpp"
#include "engine/symbols/store/jit_log.hpp"

namespace perfhost::sources {

// The names that a recording holds itself: embedded symbols, the log of its JITs, and simpleperf's
// tables. A file has them in its header. In a pipe they may come after the samples that need them,
// so it is read ahead.
class StoredNames {
 public:
  // Without a reader there are none.
  StoredNames(const Host& host, perfdata::Reader* reader, model::Catalog& catalog,
              const model::ReadSettings& settings);

  // Puts in the catalog the symbols that a pipe has at its end.
  void await_symbols();

  // Empty if the recorder did not follow that file. Valid until the next call of any function.
  std::span<const embedded::JitLogEntry> jit_log(const embedded::JitLogKey& key);
  bool is_whole() const { return is_whole_ || reader_->has_read_all(); }
  // The symbols that simpleperf has stored for that file, or null.
  std::unique_ptr<symbols::Binary> simpleperf_symbols(std::string_view path) const {
    return simpleperf_ ? simpleperf_->find(path) : nullptr;
  }

  // Takes the section so far. A live source has no reader to find it with.
  void load_jit_log(std::string_view section);

  // Call this between batches. True if the log may have grown.
  bool refresh() { return follows_pipe_ && read_on(); }

 private:
  void load_symbols(std::string_view section);
  void load_simpleperf_symbols();
  bool read_on();

  Host host_;
  perfdata::Reader* reader_;
  model::Catalog& catalog_;
  perfdata::Reader::Patience patience_;
  embedded::JitLog jit_log_;
  std::optional<SimpleperfSymbols> simpleperf_;
  std::size_t jit_log_size_ = 0;
  bool is_whole_ = false;
  bool is_watched_;
  bool has_symbols_ = false;
  bool follows_pipe_ = false;
};

}  // namespace perfhost::sources
