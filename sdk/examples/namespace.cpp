// A sort key:  perfhost --plugin ./namespace.so report -s namespace
#include <perfhost/sort_key.hpp>

namespace {

// Groups samples by the outermost C++ namespace or class of their function.
std::string_view outer_namespace(const perfhost::Symbol& symbol) {
  const auto end = symbol.name.find("::");
  const bool is_global = end == std::string_view::npos || symbol.name.find('<') < end;
  return is_global ? "(global)" : symbol.name.substr(0, end);
}

}  // namespace

PERFHOST_PLUGIN(perfhost::sort_key<outer_namespace>("namespace", "Namespace"))
