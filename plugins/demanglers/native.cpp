// The languages that libiberty knows. Names come without parameter types, as perf shows them.

// Stops libiberty.h from declaring a basename that clashes with glibc's.
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <perfhost/demangler.hpp>

#include "budget.hpp"

namespace {

using perfhost::demanglers::within_budget;
using perfhost::demanglers::write_output;

// Its own limit of 1024 bytes is below real template names. It takes about 70 bytes of stack for
// each byte of a name, so the SDK's limit stays well within a thread's stack.
constexpr int any_length = DMGL_NO_RECURSE_LIMIT;

// Keeps apart the names that differ only in what is left out. FNV-1a, which every build agrees on.
std::string tag_of(std::string_view mangled) {
  std::uint32_t hash = 2166136261;
  for (const unsigned char byte : mangled) hash = (hash ^ byte) * 16777619;
  std::array<char, 8> digits{};
  return '#' +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), hash, 16).ptr);
}

// The identifiers of a name, which all three languages write after their lengths. Each of `marks`
// starts a number in base 62 that ends with '_'.
std::string outline(std::string_view mangled, std::string_view marks, std::string_view separator) {
  constexpr std::size_t longest = 400;
  std::string plain;
  for (auto rest = mangled.substr(2); !rest.empty() && plain.size() < longest;) {
    std::size_t length = 0;
    const char* text = std::from_chars(rest.data(), rest.data() + rest.size(), length).ptr;
    const auto digits = static_cast<std::size_t>(text - rest.data());
    if (length != 0 && length <= rest.size() - digits) {
      plain.append(plain.empty() ? "" : separator).append(text, length);
      rest.remove_prefix(digits + length);
    } else {
      const auto end = marks.find(rest.front()) != marks.npos ? rest.find('_') : rest.npos;
      rest.remove_prefix(end != rest.npos ? end + 1 : 1);
    }
  }
  return plain + "..." + tag_of(mangled);
}

// Follows the scopes of a name, which are few whatever their arguments come to.
void drop_arguments(demangle_component*& name, demangle_component& ellipsis) {
  auto& [left, right] = name->u.s_binary;
  switch (name->type) {
    case DEMANGLE_COMPONENT_TYPED_NAME:  // A function that the name is local to.
      name = left;
      return drop_arguments(name, ellipsis);
    case DEMANGLE_COMPONENT_TEMPLATE:
      right = &ellipsis;
      return drop_arguments(left, ellipsis);
    case DEMANGLE_COMPONENT_QUAL_NAME:
    case DEMANGLE_COMPONENT_LOCAL_NAME:
      drop_arguments(right, ellipsis);
      return drop_arguments(left, ellipsis);
    case DEMANGLE_COMPONENT_CONST_THIS:
    case DEMANGLE_COMPONENT_TAGGED_NAME:
    case DEMANGLE_COMPONENT_THUNK:
    case DEMANGLE_COMPONENT_VIRTUAL_THUNK:
      return drop_arguments(left, ellipsis);
    case DEMANGLE_COMPONENT_LAMBDA:
      name->u.s_unary_num.sub = &ellipsis;
      return;
    default:
      return;
  }
}

bool write_without_arguments(const char* name) {
  void* memory = nullptr;  // The budget's.
  auto* tree = cplus_demangle_v3_components(name, any_length, &memory);
  demangle_component ellipsis{};
  if (tree == nullptr || cplus_demangle_fill_name(&ellipsis, "...", 3) == 0) return false;
  drop_arguments(tree, ellipsis);
  return cplus_demangle_print_callback(any_length, tree, write_output, nullptr) != 0;
}

std::string demangle_cxx(const std::string& name) {
  if (auto whole = within_budget([&] {
        return cplus_demangle_v3_callback(name.c_str(), any_length, write_output, nullptr) != 0;
      })) {
    return std::move(*whole);
  }
  const auto brief = within_budget([&] { return write_without_arguments(name.c_str()); });
  return brief && !brief->empty() ? *brief + tag_of(name) : outline(name, "ST", "::");
}

// The second scheme can refer back to itself, so here the limit on recursion must stay.
std::string demangle_rust(const std::string& name) {
  const auto whole = within_budget(
      [&] { return rust_demangle_callback(name.c_str(), 0, write_output, nullptr) != 0; });
  return whole ? *whole : outline(name, "sBG", "::");
}

std::string demangle_d(const std::string& name) {
  const auto whole = within_budget([&] {
    const char* plain = dlang_demangle(name.c_str(), any_length);
    if (plain != nullptr) write_output(plain, std::strlen(plain), nullptr);
    return plain != nullptr;
  });
  return whole ? *whole : outline(name, "", ".");
}

}  // namespace

// Rust's first scheme is also valid C++, so its longer start has it asked first.
PERFHOST_PLUGIN(perfhost::demangler<demangle_cxx>("c++", "C++ (Itanium ABI)", "_Z,_GLOBAL_"),
                perfhost::demangler<demangle_rust>("rust", "Rust, in both schemes", "_R,_ZN"),
                perfhost::demangler<demangle_d>("d", "D", "_D"))
