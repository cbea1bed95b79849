// "camlStdlib__List__map_42" is "Stdlib.List.map_42", and "$5b" is the character of that code.
#include <charconv>
#include <perfhost/demangler.hpp>

namespace {

std::string demangle(const std::string& name) {
  auto rest = std::string_view(name).substr(std::string_view("caml").size());
  // The runtime's own functions are in lower case, as in caml_alloc.
  if (rest.empty() || rest.front() < 'A' || rest.front() > 'Z') return {};
  std::string plain;
  while (!rest.empty()) {
    unsigned char code = 0;
    if (rest.starts_with("__")) {
      plain += '.';
      rest.remove_prefix(2);
    } else if (rest.size() >= 3 && rest.front() == '$' &&
               std::from_chars(rest.data() + 1, rest.data() + 3, code, 16).ptr == rest.data() + 3) {
      plain += static_cast<char>(code);
      rest.remove_prefix(3);
    } else {
      plain += rest.front();
      rest.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace

PERFHOST_PLUGIN(perfhost::demangler<demangle>("ocaml", "OCaml", "caml"))
