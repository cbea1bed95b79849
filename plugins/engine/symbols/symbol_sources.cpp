#include "engine/symbols/symbol_sources.hpp"

#include <perfhost/profile.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <perfhost/options.hpp>
#include <utility>

namespace perfhost::symbols {

namespace {

perfhost_mapped_file flat(const MappedFile& file) {
  return {sizeof(perfhost_mapped_file), file.kind, file.pid, file.path.c_str(),
          borrow(file.build_id)};
}

bool is_unset_variable(const std::string& word) {
  if (!word.starts_with('$')) return false;
  const char* value = std::getenv(word.c_str() + 1);
  return value == nullptr || split_list(value).empty();
}

// What a source fills.
struct Listing {
  perfhost_symbol_list view() {
    auto list = sized<perfhost_symbol_list>();
    list.self = this;
    list.add_function = [](void* self, std::uint64_t start, std::uint64_t length,
                           perfhost_string name) {
      guarded([&] {
        static_cast<Listing*>(self)->content.add_function(start, length, perfhost::view(name));
      });
    };
    list.add_line = [](void* self, std::uint64_t start, std::uint64_t length, perfhost_string path,
                       std::uint32_t line) {
      guarded([&] {
        static_cast<Listing*>(self)->content.add_line(start, length, {perfhost::view(path), line});
      });
    };
    list.read_process_file = [](void* self, const char* path, perfhost_string* bytes) {
      auto& listing = *static_cast<Listing*>(self);
      return guarded(
          [&] { *bytes = borrow(listing.last_file = listing.read ? listing.read(path) : ""); });
    };
    return list;
  }

  ListedSymbols::Content& content;
  const SymbolSources::ReadProcessFile& read;
  std::string last_file = {};
};

}  // namespace

std::uint32_t kind_of_file(std::string_view path) {
  const auto name = path.substr(path.rfind('/') + 1);
  if (name.starts_with("jitted-")) return PERFHOST_FILE_JIT;  // As `inject --jit` names them.
  const bool is_library =
      name.starts_with('[') || name.ends_with(".so") || name.find(".so.") != std::string::npos;
  return is_library ? PERFHOST_FILE_LIBRARY : PERFHOST_FILE_PROGRAM;
}

bool SymbolSources::Source::knows(std::uint32_t kind) const {
  constexpr std::array<std::string_view, 5> names = {"", "program", "library", "kernel", "jit"};
  return std::ranges::count(kinds, names.at(kind)) != 0;
}

SymbolSources::SymbolSources(const Host& host, Settings settings)
    : host_(host), settings_(settings) {
  for (const auto& provider : host.providers()) {
    if (provider.interface_id != std::string_view(PERFHOST_SYMBOL_SOURCE_1) ||
        provider.problem != nullptr)
      continue;
    auto kinds = split_list(provider.selector);
    if (std::ranges::any_of(kinds, is_unset_variable)) continue;
    auto& source = sources_.emplace_back();
    source.name = provider.name;
    source.kinds = std::move(kinds);
  }
}

SymbolSources::~SymbolSources() {
  for (const auto& source : sources_) {
    if (source.plugin && source.plugin->table.destroy != nullptr)
      source.plugin->table.destroy(source.state);
  }
}

void SymbolSources::load(Source& source) try {
  const std::scoped_lock lock(source.mutex);
  auto plugin = host_.load<perfhost_symbol_source>(PERFHOST_SYMBOL_SOURCE_1, source.name);
  if (plugin.table.create != nullptr)
    plugin.call(&perfhost_symbol_source::create, host_.get(), settings_.shows_progress ? 1 : 0,
                &source.state);
  source.lists_symbols = plugin.table.list_symbols != nullptr;
  source.plugin = std::move(plugin);
} catch (const Error& error) {
  host_.warn(error.what());
}

bool SymbolSources::prepare_for(std::uint32_t kind) {
  bool lists_symbols = false;
  for (auto& source : sources_) {
    if (!source.knows(kind)) continue;
    if (!std::exchange(source.was_prepared, true)) load(source);
    lists_symbols |= source.lists_symbols;
  }
  return lists_symbols;
}

void SymbolSources::ask(
    Source& source, std::uint32_t kind,
    const std::function<void(const Loaded<perfhost_symbol_source>&)>& question) {
  if (!source.knows(kind)) return;
  const std::scoped_lock lock(source.mutex);
  try {
    if (source.plugin && !source.has_failed) question(*source.plugin);
  } catch (const Error& error) {
    source.has_failed = true;
    host_.warn(error.what());
  }
}

std::string SymbolSources::find_file(const MappedFile& file, std::uint32_t wanted) {
  const auto described = flat(file);
  std::string found;
  for (auto& source : sources_) {
    if (!settings_.finds_files || !found.empty()) break;
    ask(source, file.kind, [&](const auto& plugin) {
      perfhost_string path{};
      if (plugin.table.find_file != nullptr)
        plugin.call(&perfhost_symbol_source::find_file, source.state, &described, wanted, &path);
      found = view(path);
    });
  }
  return found;
}

// The later of two names counts, so the first source is asked last.
void SymbolSources::list_symbols(const MappedFile& file, ListedSymbols::Content& content,
                                 const ReadProcessFile& read) {
  const auto described = flat(file);
  Listing listing{content, read};
  const auto list = listing.view();
  std::for_each(sources_.rbegin(), sources_.rend(), [&](Source& source) {
    ask(source, file.kind, [&](const auto& plugin) {
      if (plugin.table.list_symbols != nullptr)
        plugin.call(&perfhost_symbol_source::list_symbols, source.state, &described, &list);
    });
  });
}

}  // namespace perfhost::symbols
