#pragma once

#include <map>
#include <mutex>

#include "engine/symbols/binary.hpp"
#include "engine/symbols/dwarf/source_stamp.hpp"
#include "support/go_table.hpp"

namespace perfhost::symbols {

// The Go code of a file, as its runtime's table describes it. Addresses are those of link time.
class GoBinary final : public Binary {
 public:
  GoBinary(GoTable table, std::int64_t built) : table_(std::move(table)), stamp_{.built = built} {}

  bool holds(std::uint64_t address) const { return table_.function_at(address).has_value(); }

  std::optional<Function> function_at(std::uint64_t address) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address) override;
  SourceLine call_site(std::uint64_t address, std::size_t call) override;
  std::uint32_t line_of_callee(std::uint64_t address, std::size_t call) override;
  SourceLine line_at(std::uint64_t address) override;
  std::vector<SourceFrame> frames_at(std::uint64_t address) override;
  const SourceStamp* source_stamp(std::uint64_t /*address*/, std::string_view /*path*/) override {
    return &stamp_;
  }

 private:
  std::vector<GoFrame> go_frames_at(std::uint64_t address) const;
  GoFrame frame_at(std::uint64_t address, std::size_t level) const;

  GoTable table_;
  SourceStamp stamp_;
  std::mutex mutex_;
  std::map<std::uint64_t, RawSymbol> symbols_;  // Those that were asked for, by entry.
};

}  // namespace perfhost::symbols
