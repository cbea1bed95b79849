// A demangler for GNU Fortran's module procedures: "__solver_MOD_step" is "solver::step".
#include <perfhost/demangler.hpp>

namespace {

std::string demangle(const std::string& name) {
  const auto mark = name.find("_MOD_", 2);
  if (mark == std::string::npos) return {};
  return name.substr(2, mark - 2) + "::" + name.substr(mark + 5);
}

}  // namespace

PERFHOST_PLUGIN(perfhost::demangler<demangle>("fortran", "GNU Fortran's module procedures", "__"))
