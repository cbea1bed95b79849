#include "engine/symbols/store/stored_places.hpp"

#include "engine/symbols/store/named_places.hpp"

namespace perfhost::symbols {
namespace {

constexpr std::uint64_t first_stored_address = 0x7e9d'c3a5'0000'0000;

SourceLine line_of_frame(const StoredFrame& frame) {
  return {frame.source.empty() ? frame.declared_in : frame.source,
          frame.line <= UINT32_MAX ? static_cast<std::uint32_t>(frame.line) : 0};
}

}  // namespace

std::uint64_t StoredPlaces::add(std::span<const StoredFrame* const> functions) {
  const std::uint64_t address = first_stored_address + places_.size();
  const auto& holder = *functions.back();
  auto& place = places_.emplace_back(Place{{functions.begin(), functions.end()}, nullptr});
  if (!holder.function.empty()) {
    place.holder = &functions_
                        .try_emplace({holder.function, holder.parameters, holder.declared_in},
                                     RawSymbol{address, holder.function.c_str()})
                        .first->second;
  }
  return address;
}

const StoredPlaces::Place* StoredPlaces::place_at(std::uint64_t address) const {
  const std::uint64_t index = address - first_stored_address;
  return index < places_.size() ? &places_[index] : nullptr;
}

const StoredFrame* StoredPlaces::frame_at(std::uint64_t address, std::size_t inline_level) const {
  const auto* place = place_at(address);
  if (place == nullptr) return nullptr;
  return inline_level != 0 ? place->functions.at(inline_level - 1) : place->functions.back();
}

std::optional<Function> StoredPlaces::function_at(std::uint64_t address) {
  const auto* place = place_at(address);
  if (place == nullptr || place->holder == nullptr) return std::nullopt;
  return Function{place->holder->start, 0, {place->holder, 1}};
}

std::vector<std::string_view> StoredPlaces::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> calls;
  if (const auto* place = place_at(address)) {
    for (const auto* each : std::span(place->functions).first(place->functions.size() - 1))
      calls.emplace_back(each->function);
  }
  return calls;
}

SourceLine StoredPlaces::call_site(std::uint64_t address, std::size_t call) {
  const auto* place = place_at(address);
  return place != nullptr && call + 1 < place->functions.size()
             ? line_of_frame(*place->functions[call + 1])
             : SourceLine();
}

SourceLine StoredPlaces::line_at(std::uint64_t address) {
  const auto* place = place_at(address);
  return place != nullptr ? line_of_frame(*place->functions.front()) : SourceLine();
}

}  // namespace perfhost::symbols
