// JVM descriptors, as JVMTI agents write them: "Ljava/lang/String;indexOf([CI)I" is
// "java.lang.String.indexOf(char[], int)".
#include <algorithm>
#include <array>
#include <perfhost/demangler.hpp>

namespace {

constexpr std::string_view primitive_letters = "BCDFIJSZV";
constexpr std::array primitive_names = {"byte", "char",  "double",  "float", "int",
                                        "long", "short", "boolean", "void"};

// Empty if `rest` does not start with a type.
std::string take_type(std::string_view& rest) {
  const std::size_t dimensions = rest.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return {};
  rest.remove_prefix(dimensions);
  std::string type;
  if (const auto primitive = primitive_letters.find(rest.front());
      primitive != std::string_view::npos) {
    type = primitive_names.at(primitive);
    rest.remove_prefix(1);
  } else if (const auto end = rest.find(';');
             rest.front() == 'L' && end != std::string_view::npos) {
    type = rest.substr(1, end - 1);
    std::ranges::replace(type, '/', '.');
    rest.remove_prefix(end + 1);
  }
  for (std::size_t left = dimensions; left != 0 && !type.empty(); --left) type += "[]";
  return type;
}

std::string demangle(const std::string& name) {
  std::string_view rest = name;
  auto plain = take_type(rest);
  const auto open = rest.find('(');
  if (plain.empty() || open == 0 || open == std::string_view::npos) return {};
  plain.append(".").append(rest.substr(0, open + 1));
  rest.remove_prefix(open + 1);
  for (const char* comma = ""; !rest.starts_with(')'); comma = ", ") {
    const auto parameter = take_type(rest);
    if (parameter.empty()) return {};
    plain.append(comma).append(parameter);
  }
  rest.remove_prefix(1);
  return !take_type(rest).empty() && rest.empty() ? plain + ")" : "";
}

}  // namespace

PERFHOST_PLUGIN(perfhost::demangler<demangle>("java", "Java's method descriptors", "L"))
