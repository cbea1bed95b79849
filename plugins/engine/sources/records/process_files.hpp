#pragma once

#include <memory>
#include <string>

#include "engine/sources/records/wall_clock.hpp"
#include "engine/symbols/listed_symbols.hpp"

namespace perfhost::sources {

// Has symbol sources name a JIT's code, and hands them the files that its process wrote.
struct ProcessFiles {
  std::int32_t pid;
  std::uint64_t start;
  std::shared_ptr<const WallClock> clock;
  const symbols::Origin& origin;

  // What the recorder saw of its perf map.
  bool is_logged = false;
  bool log_has_all = false;
  std::string first_line = {};  // A file without it is another process's.
  std::string problem = {};

  void list_symbols(symbols::ListedSymbols::Content& content) const;

 private:
  std::string read(const std::string& path, symbols::ListedSymbols::Content& content) const;
};

}  // namespace perfhost::sources
