#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/symbols/binary.hpp"

namespace perfhost::symbols {

// Single addresses that were named elsewhere, as in another profiler's file. Nothing is known of a
// function's extent, so it has no length, and starts at the first of its addresses that was added.
// No thread may ask while one adds.
class NamedPlaces final : public Binary {
 public:
  struct Name {
    std::string_view function;
    SourceLine line;

    auto fields() const { return std::tuple(function, line.path, line.line); }
    bool operator<(const Name& other) const { return fields() < other.fields(); }
  };

  // The inlined functions come first, from the innermost. Gives the address that they are known by.
  // That is a made-up one if none is given, or if the given one has other names.
  std::uint64_t add(std::span<const Name> names, std::optional<std::uint64_t> address = {});

  static bool is_made_up(std::uint64_t address) { return address >> 32 == made_up >> 32; }
  bool empty() const { return places_.empty(); }

  std::optional<Function> function_at(std::uint64_t address) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address) override;
  SourceLine call_site(std::uint64_t address, std::size_t call) override;
  SourceLine line_at(std::uint64_t address) override;
  std::string why_no_code() const override { return "an imported profile holds no code"; }

 private:
  // No CPU has code there. The range is narrow, since a broken chain may hold any number.
  static constexpr std::uint64_t made_up = 0x7e9d'c3a5'0000'0000;

  struct Place {
    std::span<const Name> names;
    const RawSymbol* function;
  };

  std::string_view keep(std::string_view text);
  std::span<const Name> names_at(std::uint64_t address) const;

  std::set<std::string, std::less<>> strings_;
  std::map<std::pair<std::vector<Name>, std::optional<std::uint64_t>>, std::uint64_t> addresses_;
  std::map<std::pair<std::string_view, std::string_view>, RawSymbol>
      functions_;  // By name and path.
  std::map<std::uint64_t, Place> places_;
};

}  // namespace perfhost::symbols
