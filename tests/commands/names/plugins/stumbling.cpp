#include <perfhost/demangler.hpp>

namespace {

std::string demangle(const std::string& name) {
  if (name == "_Z4evilv") return "red\033[31m\xff";
  if (name == "_Z4longv") return "scope::" + std::string(1 << 20, 'x') + "::run";
  throw std::runtime_error("out of ideas");
}

}  // namespace

PERFHOST_PLUGIN(perfhost::demangler<demangle>("stumbling", "Fails, or is unprintable", "_Z"))
