#include "engine/symbols/demangle.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <perfhost/options.hpp>
#include <tuple>

#include "support/printable.hpp"

namespace perfhost::symbols {
namespace {

constexpr std::size_t longest_name = 16 << 10;

// The scope is at the start of a name and the function at its end, and the hash keeps it unique.
std::string abridged(std::string_view plain) {
  constexpr std::size_t kept = 200;
  if (plain.size() <= longest_name) return std::string(plain);
  return fmt::format("{}...{}#{:08x}", plain.substr(0, kept), plain.substr(plain.size() - kept),
                     crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size()));
}

}  // namespace

void Demangler::find_routes() {
  has_routes_ = true;
  for (const auto& provider : host_.providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_DEMANGLER_1) ||
        provider.problem != nullptr) {
      continue;
    }
    auto starts = split_list(provider.selector);
    if (starts.empty()) starts.emplace_back();
    for (auto& start : starts) routes_.push_back({std::move(start), provider.name});
  }
  std::ranges::stable_sort(routes_, std::greater{},
                           [](const Route& route) { return route.start.size(); });
}

// A profile is still worth having with mangled names, so a failure only retires the plugin.
std::string Demangler::ask(Route& route, const std::string& name) {
  if (route.is_retired) return {};
  try {
    if (!route.plugin) {
      route.plugin = host_.load<perfhost_demangler>(PERFHOST_DEMANGLER_1, route.provider);
    }
    perfhost_string plain{};
    route.plugin->call(&perfhost_demangler::demangle, name.c_str(), &plain);
    return abridged(view(plain));
  } catch (const Error& error) {
    host_.warn(error.what());
    for (auto& other : routes_) other.is_retired |= other.provider == route.provider;
    return {};
  }
}

std::string Demangler::demangle(std::string_view name) {
  if (!has_routes_) find_routes();
  const auto mangled = name.substr(0, name.find('@'));
  for (auto& route : routes_) {
    if (!mangled.starts_with(route.start) || mangled.size() > longest_name) continue;
    if (auto plain = ask(route, std::string(mangled)); !plain.empty()) {
      return printable(std::move(plain.append(name.substr(mangled.size()))));
    }
  }
  return printable(abridged(name));
}

Demangler::Choice Demangler::choose(std::span<const RawSymbol> aliases) {
  const auto merit = [](const Choice& choice) {
    const auto& [symbol, name] = choice;
    const auto underscores = std::min(name.find_first_not_of('_'), name.size());
    return std::tuple(symbol->has_size, symbol->binding, SIZE_MAX - underscores, name.size());
  };
  Choice best;
  for (const auto& alias : aliases) {
    Choice next{&alias, demangle(alias.name)};
    if (best.symbol == nullptr || merit(next) > merit(best)) best = std::move(next);
  }
  return best;
}

}  // namespace perfhost::symbols
