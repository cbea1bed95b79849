// The C++ side of plugin.h: errors as exceptions, and PERFHOST_PLUGIN.
#pragma once

#include <perfhost/plugin.h>

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace perfhost {

// A failure with its own exit status. From a command, an empty message ends the program silently.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int code = 1)
      : std::runtime_error(message), code_(code) {}
  int code() const { return code_; }

 private:
  int code_;
};

// A mistake on the command line. The exit status is the one that perf gives.
class UsageError : public Error {
 public:
  static constexpr int status = 129;

  explicit UsageError(const std::string& message) : Error(message, status) {}
};

inline void check(perfhost_status status) {
  if (status.code != 0) throw Error(status.message != nullptr ? status.message : "", status.code);
}

// Runs the body of a function that C calls, and turns what it throws into a status.
template <typename Body>
perfhost_status guarded(Body&& body) noexcept {
  thread_local std::string message;
  try {
    body();
    return {0, nullptr};
  } catch (const Error& error) {
    message = error.what();
    return {error.code(), message.empty() ? nullptr : message.c_str()};
  } catch (const std::exception& error) {
    message = error.what();
    return {1, message.c_str()};
  } catch (...) {
    return {1, "unknown exception"};
  }
}

template <typename Struct>
constexpr Struct sized() {
  Struct value{};
  value.size = sizeof(Struct);
  return value;
}

// Our own copy of a struct that an older or newer SDK laid out.
template <typename Struct>
Struct received(const Struct* foreign) {
  auto own = sized<Struct>();
  perfhost_copy_struct(&own, foreign);
  return own;
}

// For a function that a table has had only since some release.
template <typename Function>
Function* provided(Function* function) {
  if (function == nullptr) throw Error("this plugin needs a newer perfhost");
  return function;
}

// "sort-key/1" gives "sort key".
inline std::string kind_of(std::string_view interface_id) {
  std::string kind(interface_id.substr(0, interface_id.find('/')));
  for (char& letter : kind) letter = letter == '-' ? ' ' : letter;
  return kind;
}

inline std::string_view view(perfhost_string text) { return {text.data, text.length}; }
inline perfhost_string borrow(std::string_view text) { return {text.data(), text.size()}; }

template <typename FunctionTable>
struct Provider {
  std::string_view interface_id;
  std::string_view name;
  std::string_view summary;
  FunctionTable table;
  std::string_view selector = {};
  std::string_view selector_end = {};  // Follows the selector after a space.
};

// Declares an option for the commands that use providers of that interface. `names` is "long" or
// "long,s", and a flag has no `value_name`. Host::option gives its value.
constexpr Provider<std::uint32_t> option(std::string_view interface_id, std::string_view names,
                                         std::string_view value_name, std::string_view help) {
  return {PERFHOST_OPTION_1, names, help, sizeof(std::uint32_t), interface_id, value_name};
}

namespace detail {

// One declaration may stand for several entries of the manifest.
template <typename... Entries>
constexpr auto entries_of(const std::tuple<Entries...>& several) {
  return several;
}

template <typename FunctionTable>
constexpr auto entries_of(const Provider<FunctionTable>& one) {
  return std::tuple(one);
}

constexpr auto all_entries(const auto&... declarations) {
  return std::tuple_cat(entries_of(declarations)...);
}

// Visits each piece of the manifest with the character that ends it.
constexpr void for_each_manifest_string(const auto& providers, auto visit) {
  const auto visit_provider = [&](const auto& provider) {
    visit(provider.interface_id, provider.selector.empty() ? '\0' : ' ');
    if (!provider.selector.empty())
      visit(provider.selector, provider.selector_end.empty() ? '\0' : ' ');
    if (!provider.selector_end.empty()) visit(provider.selector_end, '\0');
    visit(provider.name, '\0');
    visit(provider.summary, '\0');
  };
  std::apply([&](const auto&... each) { (visit_provider(each), ...); }, providers);
}

constexpr std::uint32_t manifest_size(const auto& providers) {
  std::size_t size = 0;
  for_each_manifest_string(providers,
                           [&](std::string_view text, char) { size += text.size() + 1; });
  return static_cast<std::uint32_t>(size);
}

template <std::uint32_t Size>
struct Manifest {
  constexpr explicit Manifest(const auto& providers) {
    std::size_t end = 0;
    for_each_manifest_string(providers, [&](std::string_view text, char last) {
      for (const char letter : text) content[end++] = letter;
      content[end++] = last;
    });
  }
  std::uint32_t owner_size = sizeof(PERFHOST_NOTE_OWNER);
  std::uint32_t content_size = Size;
  std::uint32_t type = PERFHOST_ABI_VERSION;
  std::array<char, 12> owner{PERFHOST_NOTE_OWNER};
  std::array<char, Size> content{};
};

const void* table_at(const auto& providers, std::uint32_t index) {
  const auto tables = std::apply(
      [](const auto&... each) { return std::array{static_cast<const void*>(&each.table)...}; },
      providers);
  return index < tables.size() ? tables[index] : nullptr;
}

}  // namespace detail
}  // namespace perfhost

// Defines the manifest and the entry point. Use it once in a plugin, outside any namespace.
#define PERFHOST_PLUGIN(...)                                                             \
  static constexpr auto perfhost_providers = perfhost::detail::all_entries(__VA_ARGS__); \
  PERFHOST_NOTE_ATTRIBUTES static constexpr perfhost::detail::Manifest<                  \
      perfhost::detail::manifest_size(perfhost_providers)>                               \
      perfhost_manifest(perfhost_providers);                                             \
  const void* perfhost_plugin(uint32_t index) {                                          \
    return perfhost::detail::table_at(perfhost_providers, index);                        \
  }
