#include "engine/model/function_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::model {

std::string_view clone_ending(std::string_view name) {
  constexpr std::array<std::string_view, 8> words = {
      "cold", "constprop", "isra", "llvm", "lto_priv", "part", "specialized", "__uniq"};
  for (auto dot = name.find('.'); dot != name.npos; dot = name.find('.', dot + 1)) {
    const auto rest = name.substr(dot + 1);
    if (std::ranges::count(words, rest.substr(0, rest.find('.'))) != 0) return name.substr(dot);
  }
  return {};
}

std::string_view own_name(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    const char letter = name[index];
    if (letter == '<' || letter == '(') ++depth;
    if (letter == '>' || letter == ')') --depth;
    if (depth == 0 && name.substr(index).starts_with("::")) start = index + 2;
  }
  return name.substr(start);
}

bool may_be_static(std::string_view linkage_name, std::string_view name) {
  if (!is_mangled(linkage_name) || linkage_name.find("_GLOBAL__N_") != name.npos) return true;
  auto own = own_name(name);
  own = own.substr(0, own.find_first_of("<["));
  return linkage_name.find(fmt::format("L{}{}", own.size(), own)) != name.npos;
}

// Demanglers leave a function's parameters out, but not those of the function that a local variable
// is in. So this asks for the name of such a variable.
std::string parameters_of(symbols::Demangler& demangler, std::string_view linkage_name,
                          std::string_view name) {
  if (!linkage_name.starts_with("_Z")) return {};
  const auto encoding = linkage_name.substr(0, linkage_name.find_first_of(".@")).substr(2);
  const auto variable = demangler.demangle(fmt::format("_ZZ{}E1x", encoding));
  constexpr std::string_view ending = "::x";
  if (!variable.starts_with(name) || !variable.ends_with(ending)) return {};
  const auto rest = variable.substr(0, variable.size() - ending.size());
  return rest.find('(', name.size()) == name.size() ? rest.substr(name.size()) : "";
}

}  // namespace perfhost::model
