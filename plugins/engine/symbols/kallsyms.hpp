#pragma once

#include <map>
#include <string>

#include "symbols/symbol_table.hpp"

namespace perfhost::symbols {

// The symbols of a kernel and its modules, from text in the format of /proc/kallsyms.
class Kallsyms {
 public:
  explicit Kallsyms(std::string text);
  Kallsyms(const Kallsyms&) = delete;
  Kallsyms& operator=(const Kallsyms&) = delete;

  const SymbolTable& kernel() const { return kernel_; }
  const SymbolTable* module(std::string_view name) const;

  // Of _text, _stext or _etext. 0 if absent, or if the kernel hides its addresses.
  std::uint64_t landmark(std::string_view name) const;

 private:
  std::string text_;
  SymbolTable kernel_;
  std::map<std::string_view, SymbolTable> modules_;
  std::map<std::string_view, std::uint64_t> landmarks_;
};

}  // namespace perfhost::symbols
