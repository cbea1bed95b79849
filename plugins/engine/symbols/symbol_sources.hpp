#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <perfhost/symbol_source.hpp>
#include <string>

#include "engine/symbols/listed_symbols.hpp"

namespace perfhost::symbols {

// A PERFHOST_FILE_*, as far as the path tells.
std::uint32_t kind_of_file(std::string_view path);

// The symbol source plugins, for one recording.
class SymbolSources {
 public:
  struct Settings {
    bool finds_files = true;  // Which may mean waiting for a download.
    bool shows_progress = false;
  };
  using ReadProcessFile = std::function<std::string(const std::string& path)>;

  SymbolSources(const Host& host, Settings settings);
  SymbolSources(const SymbolSources&) = delete;
  SymbolSources& operator=(const SymbolSources&) = delete;
  ~SymbolSources();

  // Loads those that know this kind of file, and says whether any lists symbols. For the command's
  // thread. Any thread may call the rest.
  bool prepare_for(std::uint32_t kind);

  // Empty if none has it.
  std::string find_file(const MappedFile& file, std::uint32_t wanted);

  void list_symbols(const MappedFile& file, ListedSymbols::Content& content,
                    const ReadProcessFile& read = {});

 private:
  struct Source {
    std::string name;
    std::vector<std::string> kinds;
    std::mutex mutex;
    std::optional<Loaded<perfhost_symbol_source>> plugin;
    void* state = nullptr;
    bool has_failed = false;
    bool lists_symbols = false;  // For the command's thread, which so need not wait for a download.
    bool was_prepared = false;

    bool knows(std::uint32_t kind) const;
  };

  void load(Source& source);
  void ask(Source& source, std::uint32_t kind,
           const std::function<void(const Loaded<perfhost_symbol_source>&)>& question);

  Host host_;
  Settings settings_;
  std::deque<Source> sources_;
};

}  // namespace perfhost::symbols
