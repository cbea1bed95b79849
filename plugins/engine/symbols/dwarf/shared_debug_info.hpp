#pragma once

#include <deque>
#include <mutex>

#include "engine/symbols/dwarf/debug_info.hpp"

namespace perfhost::symbols {

// A binary's debug information, for any thread. A large one is opened several times, and its units
// are dealt out among the readers, so that threads in different stripes work side by side.
class SharedDebugInfo {
 public:
  // Null if it has none.
  static std::unique_ptr<SharedDebugInfo> open(const LocatedFiles& files,
                                               CodeIndex::AliasesAt aliases_at, std::int64_t built);

  template <typename Query>
  auto ask(std::uint64_t address, Query query) {
    auto& reader = readers_[readers_.size() == 1
                                ? 0
                                : (first_->home_of(address) >> stripe_bits) % readers_.size()];
    const std::scoped_lock lock(reader.mutex);
    return std::invoke(query, started(reader), address);
  }

 private:
  struct Reader {
    std::optional<DwarfFile> file;  // Until it is started.
    std::optional<DebugInfo> info;
    std::mutex mutex;
  };

  DebugInfo& started(Reader& reader) const;

  CodeIndex::AliasesAt aliases_at_;
  std::int64_t built_ = 0;
  std::unique_ptr<SplitFiles> split_files_;
  std::deque<Reader> readers_;
  const CodeIndex* first_ = nullptr;
};

}  // namespace perfhost::symbols
