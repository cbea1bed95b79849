#pragma once

#include <map>
#include <optional>
#include <vector>

#include "engine/perfdata/reader.hpp"
#include "engine/sources/hardware-trace/code_store.hpp"
#include "engine/sources/hardware-trace/stream.hpp"
#include "engine/sources/records/history_builder.hpp"

namespace perfhost::hardware_trace {

constexpr std::uint64_t never = UINT64_MAX;

inline bool is_in_kernel(std::uint64_t address) { return address >> 63 != 0; }

// A first reading of a recording: where its trace lies, who ran where and what was mapped. With it,
// any thread can decode any piece at any moment. Its files are apart from those that give names,
// which the command's thread changes meanwhile.
class Survey {
 public:
  Survey(const perfdata::Reader& reader, const symbols::Origin& origin, const Trace& trace);

  const std::map<std::uint32_t, std::vector<Buffer>>& buffers() const {
    return buffers_;
  }  // By ring.
  bool is_per_cpu() const;
  const model::ProcessHistory& history() const { return history_; }

  // A trace's clock may lag, so a mapping of a later time serves if there is no other.
  std::optional<MappedCode> code_at(std::int32_t pid, std::uint64_t address,
                                    std::uint64_t time) const;

 private:
  model::Catalog catalog_;
  model::ProcessHistory history_{catalog_};
  sources::FileTable files_;
  std::map<std::uint32_t, std::vector<Buffer>> buffers_;
};

}  // namespace perfhost::hardware_trace
