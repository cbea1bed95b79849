// "camlStdlib__List__map_42" is "Stdlib.List.map_42". The schemes differ in two marks:
//
//   Between names   Before a character's code   Written by
//   __              $                           OCaml up to 5.0
//   .               $                           5.1 and later
//   $               $ or $$                     5.1 and later, where a dot will not do
#include <charconv>
#include <optional>
#include <perfhost/demangler.hpp>

namespace {

std::optional<char> character_at(std::string_view digits) {
  unsigned char code = 0;
  if (digits.size() < 2 ||
      std::from_chars(digits.data(), digits.data() + 2, code, 16).ptr != digits.data() + 2) {
    return std::nullopt;
  }
  return static_cast<char>(code);
}

// The codes of ASCII's signs start with a digit, as no name does: "$2b" is '+', and "$add" a name.
bool starts_with_sign(std::string_view digits) {
  return character_at(digits) && digits.front() >= '2' && digits.front() <= '7';
}

std::string demangle(const std::string& name) {
  auto rest = std::string_view(name).substr(std::string_view("caml").size());
  // The runtime's own functions are in lower case, as in caml_alloc.
  if (rest.empty() || rest.front() < 'A' || rest.front() > 'Z') return {};
  const bool has_dots = rest.find('.') != rest.npos;
  bool is_past_module = false;  // After a dot or a dollar, "__" is part of a name.
  std::string plain;
  const auto take = [&](std::size_t count, char letter) {
    plain += letter;
    rest.remove_prefix(count);
  };
  while (!rest.empty()) {
    const auto after = rest.substr(1);
    if (rest.starts_with("__") && !is_past_module) {
      take(2, '.');
    } else if (rest.front() != '$' || after.empty()) {
      is_past_module = is_past_module || rest.front() == '.';
      take(1, rest.front());
    } else if (const auto code = character_at(after);
               code && (has_dots || starts_with_sign(after))) {
      take(3, *code);
    } else if (const auto doubled = character_at(after.substr(1));
               doubled && after.front() == '$' && is_past_module) {
      take(4, *doubled);
    } else {
      is_past_module = true;
      take(1, has_dots ? '$' : '.');
    }
  }
  return plain;
}

}  // namespace

PERFHOST_PLUGIN(perfhost::demangler<demangle>("ocaml", "OCaml", "caml"))
