// The C++ side of demangler.h. A demangler is one function, which declines with an empty string:
//
//   std::string demangle(const std::string& name);
#pragma once

#include <perfhost/demangler.h>

#include <perfhost/plugin.hpp>

namespace perfhost {

template <auto Function>
constexpr Provider<perfhost_demangler> demangler(std::string_view name, std::string_view summary,
                                                 std::string_view starts) {
  auto table = sized<perfhost_demangler>();
  table.demangle = [](const char* mangled, perfhost_string* plain) {
    thread_local std::string text;
    return guarded([&] { *plain = borrow(text = Function(mangled)); });
  };
  return {PERFHOST_DEMANGLER_1, name, summary, table, starts};
}

}  // namespace perfhost
