#pragma once

#include <map>
#include <string>

#include "engine/symbols/binary.hpp"
#include "os/file_descriptor.hpp"

namespace perfhost::symbols {

// The symbols of a kernel and its modules, from text in the format of /proc/kallsyms.
class Kallsyms {
 public:
  // A file that is not open gives no symbols.
  explicit Kallsyms(const kernel::FileDescriptor& file);

  bool has_kernel() const { return has_kernel_; }
  const SymbolTable& kernel() const { return kernel_; }
  const SymbolTable* module(const std::string& name) const;
  // Where the page with a module's first function starts, as the module's code then does.
  std::uint64_t module_start(const std::string& name) const;
  std::optional<Function> function_in_any(std::uint64_t address) const;

  // Of _text, _stext or _etext. 0 if absent, or if the kernel hides its addresses.
  std::uint64_t address_of(const std::string& name) const;

 private:
  void add(std::string_view text);

  SymbolTable kernel_;
  bool has_kernel_ = false;
  std::map<std::string, SymbolTable> modules_;
  std::map<std::string, std::uint64_t> landmarks_;
  std::map<std::string, std::uint64_t, std::less<>> first_functions_;  // By module.
};

}  // namespace perfhost::symbols
