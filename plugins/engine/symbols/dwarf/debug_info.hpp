#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <unordered_map>
#include <vector>

#include "engine/symbols/binary.hpp"
#include "engine/symbols/dwarf/code_index.hpp"
#include "engine/symbols/dwarf/source_stamp.hpp"

namespace perfhost::symbols {

// Source lines and inlined calls, by link-time address. For one thread at a time.
class DebugInfo {
 public:
  static constexpr std::array unused_sections = {
      ".debug_aranges", ".debug_frame", ".debug_loc",     ".debug_loclists",
      ".debug_macinfo", ".debug_macro", ".debug_pubnames"};

  // `built` is as in SourceStamp.
  DebugInfo(DwarfFile file, CodeIndex::AliasesAt aliases_at, std::int64_t built,
            const SplitFiles& split_files, const CodeIndex* twin = nullptr)
      : index_(std::move(file), std::move(aliases_at), twin, &split_files), built_(built) {}

  const CodeIndex& index() const { return index_; }

  SourceLine line_at(std::uint64_t address);
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address);
  SourceLine call_site(std::uint64_t address, std::size_t call);
  std::uint32_t line_of_callee(std::uint64_t address, std::size_t call);
  std::vector<SourceFrame> frames_at(std::uint64_t address);
  const SourceStamp* source_stamp(std::uint64_t address, std::string_view path);

  // The one whose lines and inlined calls are given for their address. Null if that is not known.
  const RawSymbol* described_among(std::span<const RawSymbol> aliases);

 private:
  using UnitId = CodeIndex::UnitId;

  struct Place {
    const LineFile* file = nullptr;
    std::uint64_t line = 0;
  };

  // A reader asks about each of the calls at an address in turn.
  struct Calls {
    std::optional<std::uint64_t> address;
    std::optional<UnitId> unit;
    std::vector<Dwarf_Die> entries;
  };

  Calls& calls_at(std::uint64_t address);
  Place place_in(UnitId unit, std::uint64_t file, std::uint64_t line);
  Place place_at(UnitId unit, std::uint64_t address);
  Place call_site_of(UnitId unit, Dwarf_Die& call);
  std::string_view path_of(UnitId unit, const LineFile& file);
  SourceLine line_of(UnitId unit, Place place);

  CodeIndex index_;
  std::int64_t built_;
  boost::unordered_flat_map<const LineFile*, std::string_view> paths_;
  std::unordered_map<const LineFile*, SourceStamp> stamps_;
  std::unordered_map<const RawSymbol*, const RawSymbol*> described_;  // By the first alias.
  StringStore names_;
  Calls last_calls_;
};

SourceStamp stamp_of(CodeIndex& index, CodeIndex::UnitId unit, const LineFile& file,
                     std::int64_t built);

// A copy is dated later than its build, so this is the earliest of the files' dates and the
// recording's.
std::int64_t build_time_of(const LocatedFiles& files, const timespec& recorded);

}  // namespace perfhost::symbols
