#pragma once

#include <deque>
#include <map>
#include <perfhost/stored_profile.hpp>

#include "engine/symbols/binary.hpp"

namespace perfhost::symbols {

// The places of one file that were named on another machine, and kept in a store. They have made-up
// addresses, as in NamedPlaces. No thread may ask while one adds.
class StoredPlaces final : public Binary {
 public:
  // The inlined functions come first, from the innermost. They must outlive this. Gives a new
  // address.
  std::uint64_t add(std::span<const StoredFrame* const> functions);

  // The function at a location's inline level. Null for an address that was not added.
  const StoredFrame* frame_at(std::uint64_t address, std::size_t inline_level) const;

  std::optional<Function> function_at(std::uint64_t address) override;
  std::vector<std::string_view> inlined_calls_at(std::uint64_t address) override;
  SourceLine call_site(std::uint64_t address, std::size_t call) override;
  SourceLine line_at(std::uint64_t address) override;
  std::string why_no_code() const override { return "a store holds no code"; }

 private:
  struct Place {
    std::vector<const StoredFrame*> functions;
    const RawSymbol* holder;  // Null if it has no name.
  };

  const Place* place_at(std::uint64_t address) const;

  std::deque<Place> places_;
  // By name, parameters and the file that declares it.
  std::map<std::array<std::string_view, 3>, RawSymbol> functions_;
};

}  // namespace perfhost::symbols
