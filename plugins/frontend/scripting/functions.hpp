#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>

namespace perfhost::script {

struct Bytes {
  std::string_view bytes;
};

// An argument for a function in any language. It borrows its text.
struct Value {
  template <std::signed_integral Number>
  Value(Number number) : held(std::int64_t{number}) {}
  template <std::unsigned_integral Number>
  Value(Number number) : held(std::uint64_t{number}) {}
  Value(bool truth) : held(truth) {}
  Value(std::string_view text) : held(text) {}
  Value(const char* text) : held(std::string_view(text)) {}
  Value(const std::string& text) : held(std::string_view(text)) {}
  Value(Bytes bytes) : held(bytes) {}

  std::variant<std::int64_t, std::uint64_t, bool, std::string_view, Bytes> held;
};

// The functions that a script has defined.
class Functions {
 public:
  virtual ~Functions() = default;

  // Does nothing if the script has none of that name. Throws if the function fails.
  virtual void call(const std::string& name, std::initializer_list<Value> arguments) = 0;
};

}  // namespace perfhost::script
