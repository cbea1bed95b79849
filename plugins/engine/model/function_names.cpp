#include "engine/model/function_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace perfhost::model {
namespace {

// Less its last brackets, or a qualifier of a method. Empty if it ends in neither.
std::string_view without_last_group(std::string_view name) {
  constexpr std::string_view opening = "(<[";
  constexpr std::string_view closing = ")>]";
  for (const std::string_view qualifier : {" const", " &", " &&", " "}) {
    if (name.ends_with(qualifier)) return name.substr(0, name.size() - qualifier.size());
  }
  const std::size_t kind = closing.find(name.back());
  int depth = 0;
  for (std::size_t index = name.size(); kind != name.npos && index-- != 0;) {
    if (name[index] == closing[kind]) ++depth;
    if (name[index] == opening[kind] && --depth == 0) return name.substr(0, index);
  }
  return {};
}

}  // namespace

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

std::string_view without_variant(std::string_view name) {
  if (name.ends_with("@plt")) return name;  // A stub is not its function.
  if (const auto at = name.find('@'); at != 0 && name.find_first_of(" /", at) == name.npos)
    name = name.substr(0, at);
  if (name.ends_with(".abi0")) return name.substr(0, name.rfind('.'));
  const auto is_number = [](char first, char second) {
    return first == '.' && second >= '0' && second <= '9';
  };
  const auto ending = clone_ending(name);
  // Without a number it may be Go's, where "main.cold" is a function of the package main.
  return std::ranges::adjacent_find(ending, is_number) != ending.end() ? without_clone_ending(name)
                                                                       : name;
}

std::vector<std::string_view> short_forms(std::string_view name) {
  constexpr int most_groups = 8;
  std::vector<std::string_view> forms;
  auto stem = without_variant(name);
  for (int groups = 0; groups <= most_groups && !stem.empty(); ++groups) {
    forms.push_back(stem);
    for (std::size_t index = 0; index + 1 < stem.size(); ++index) {
      const bool ends_scope =
          stem[index] == '.' || stem[index] == '/' || stem.substr(0, index + 1).ends_with("::");
      if (ends_scope) forms.push_back(stem.substr(index + 1));
    }
    stem = without_last_group(stem);
  }
  return forms;
}

std::array<std::string, 2> names_of_address(std::uint64_t start) {
  return {fmt::format("{:#018x}", start), fmt::format("{:#x}", start)};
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
