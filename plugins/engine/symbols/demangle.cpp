#include "symbols/demangle.hpp"

// Stops libiberty.h from declaring a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>

#include "symbols/printable.hpp"

namespace perfhost::symbols {

std::string demangle(std::string_view name) {
  // The demangler's own limit of 1024 bytes is below real template names. It takes about
  // 70 bytes of stack for each byte of a name, so ours stays well within a thread's stack.
  constexpr std::size_t longest_name = 16 << 10;
  if (!name.starts_with('_') || name.size() > longest_name) return printable(std::string(name));
  const std::string mangled(name.substr(0, name.find('@')));
  const std::unique_ptr<char, decltype(&std::free)> plain(
      cplus_demangle(mangled.c_str(), DMGL_NO_RECURSE_LIMIT), &std::free);
  if (!plain) return printable(std::string(name));
  return printable(std::string(plain.get()).append(name.substr(mangled.size())));
}

}  // namespace perfhost::symbols
