#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/symbols/binary.hpp"

struct Dwfl;
struct Dwfl_Module;

namespace perfhost::symbols {

// The source lines of a module, whose DWARF means nothing until it is relocated. Any thread may
// ask.
class ModuleLines {
 public:
  explicit ModuleLines(const std::string& path);  // A file without DWARF gives no lines.

  SourceLine line_at(const std::string& section, std::uint64_t offset);

 private:
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> session_;
  Dwfl_Module* module_ = nullptr;
  std::map<std::string, std::uint64_t> section_addresses_;  // Where libdw has put them.
  std::map<const char*, std::string> whole_paths_;
  std::mutex mutex_;
};

}  // namespace perfhost::symbols
