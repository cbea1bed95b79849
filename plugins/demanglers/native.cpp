// The languages that libiberty knows. Names come without parameter types, as perf shows them.

// Stops libiberty.h from declaring a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <cstdlib>
#include <memory>
#include <perfhost/demangler.hpp>

namespace {

template <char* (*Demangle)(const char*, int)>
std::string by_libiberty(const std::string& name) {
  // Its own limit of 1024 bytes is below real template names. It takes about 70 bytes of stack for
  // each byte of a name, so the SDK's limit stays well within a thread's stack.
  const std::unique_ptr<char, decltype(&std::free)> plain(
      Demangle(name.c_str(), DMGL_NO_RECURSE_LIMIT), &std::free);
  return plain ? plain.get() : "";
}

// Rust's second scheme can refer back to itself, so there the limit on recursion must stay.
char* rust_with_limit(const char* name, int /*options*/) { return rust_demangle(name, 0); }

}  // namespace

// Rust's first scheme is also valid C++, so its longer start has it asked first.
PERFHOST_PLUGIN(perfhost::demangler<by_libiberty<cplus_demangle_v3>>("c++", "C++ (Itanium ABI)",
                                                                     "_Z,_GLOBAL_"),
                perfhost::demangler<by_libiberty<rust_with_limit>>("rust", "Rust, in both schemes",
                                                                   "_R,_ZN"),
                perfhost::demangler<by_libiberty<dlang_demangle>>("d", "D", "_D"))
