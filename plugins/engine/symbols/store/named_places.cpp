#include "engine/symbols/store/named_places.hpp"

namespace perfhost::symbols {

std::string_view NamedPlaces::keep(std::string_view text) {
  const auto found = strings_.find(text);
  return found != strings_.end() ? *found : *strings_.emplace(text).first;
}

std::uint64_t NamedPlaces::add(std::span<const Name> names, std::optional<std::uint64_t> address) {
  std::vector<Name> kept;
  kept.reserve(names.size());
  for (const auto& [function, line] : names)
    kept.push_back({keep(function), {keep(line.path), line.line}});
  const auto [entry, is_new] = addresses_.try_emplace({std::move(kept), address});
  auto& [key, own_address] = *entry;
  if (!is_new) return own_address;

  const bool is_free = address && !is_made_up(*address) && !places_.contains(*address);
  own_address = is_free ? *address : made_up + places_.size();
  const auto& holder = key.first.back();
  const auto function = functions_.try_emplace({holder.function, holder.line.path},
                                               RawSymbol{own_address, holder.function.data()});
  places_.emplace(own_address, Place{key.first, &function.first->second});
  return own_address;
}

std::span<const NamedPlaces::Name> NamedPlaces::names_at(std::uint64_t address) const {
  const auto found = places_.find(address);
  return found != places_.end() ? found->second.names : std::span<const Name>();
}

std::optional<Function> NamedPlaces::function_at(std::uint64_t address) {
  const auto found = places_.find(address);
  if (found == places_.end()) return std::nullopt;
  const auto* function = found->second.function;
  return Function{function->start, 0, {function, 1}};
}

std::vector<std::string_view> NamedPlaces::inlined_calls_at(std::uint64_t address) {
  std::vector<std::string_view> calls;
  for (const auto& name : names_at(address)) calls.push_back(name.function);
  if (!calls.empty()) calls.pop_back();
  return calls;
}

SourceLine NamedPlaces::call_site(std::uint64_t address, std::size_t call) {
  const auto names = names_at(address);
  return call + 1 < names.size() ? names[call + 1].line : SourceLine();
}

SourceLine NamedPlaces::line_at(std::uint64_t address) {
  const auto names = names_at(address);
  return names.empty() ? SourceLine() : names.front().line;
}

}  // namespace perfhost::symbols
