#pragma once

#include <perfhost/host.hpp>

#include "engine/symbols/store/jit_log.hpp"
#include "engine/perfdata/reader.hpp"
#include "engine/model/catalog.hpp"

namespace perfhost::profile {

// The names that a recording holds itself: embedded symbols, and the log of its JITs. A file has
// them in its header. In a pipe they may come after the samples that need them, so it is read
// ahead.
class KeptNames {
 public:
  // With `is_awaited`, somebody may be watching the samples as they come.
  KeptNames(const Host& host, perfdata::Reader& reader, Catalog& catalog, bool is_awaited);

  // Puts in the catalog the symbols that a pipe has at its end.
  void await_symbols();

  // Empty if the recorder did not follow that file. Valid until the next call of any function.
  std::span<const embedded::JitLogEntry> jit_log(const embedded::JitLogKey& key);
  bool is_whole() const { return is_whole_ || reader_.has_read_all(); }
  // Call this between batches. True if the log may have grown.
  bool refresh() { return follows_pipe_ && read_on(); }

 private:
  void load_symbols(std::string_view section);
  void load_jit_log(std::string_view section);
  bool read_on();

  Host host_;
  perfdata::Reader& reader_;
  Catalog& catalog_;
  perfdata::Reader::Patience patience_;
  embedded::JitLog jit_log_;
  std::size_t jit_log_size_ = 0;
  bool is_whole_ = false;
  bool has_symbols_ = false;
  bool follows_pipe_ = false;
};

}  // namespace perfhost::profile
