// The C++ side of symbol_source.h. A source of names is one function:
//
//   void list_symbols(const perfhost::MappedFile&, const perfhost::SymbolList&);
//
// One that has state, or that finds files, is a class with that member or this one, or both:
//
//   Source(const perfhost::Host&, bool shows_progress);                      // optional
//   std::string find_file(const perfhost::MappedFile&, std::uint32_t wanted);  // empty if it has
//   none
#pragma once

#include <perfhost/symbol_source.h>

#include <perfhost/host.hpp>
#include <string>
#include <string_view>
#include <type_traits>

namespace perfhost {

struct MappedFile {
  std::uint32_t kind;
  std::int32_t pid;
  std::string path;
  std::string_view build_id;
};

class SymbolList {
 public:
  explicit SymbolList(const perfhost_symbol_list* list) : list_(received(list)) {}

  void add_function(std::uint64_t start, std::uint64_t length, std::string_view name) const {
    list_.add_function(list_.self, start, length, borrow(name));
  }

  void add_line(std::uint64_t start, std::uint64_t length, std::string_view path,
                std::uint32_t line) const {
    list_.add_line(list_.self, start, length, borrow(path), line);
  }

  std::string_view read_process_file(const std::string& path) const {
    perfhost_string content{};
    check(list_.read_process_file(list_.self, path.c_str(), &content));
    return view(content);
  }

 private:
  perfhost_symbol_list list_;
};

namespace detail {

inline MappedFile mapped_file(const perfhost_mapped_file* foreign) {
  const auto file = received(foreign);
  return {file.kind, file.pid, file.path, view(file.build_id)};
}

template <auto Function>
struct FunctionSource {
  static void list_symbols(const MappedFile& file, const SymbolList& list) { Function(file, list); }
};

template <typename Source>
struct SourceState {
  Source source;
  std::string last_path = {};
};

}  // namespace detail

// `kinds` is the selector, such as "program,library".
template <typename Source>
constexpr Provider<perfhost_symbol_source> symbol_source(std::string_view name,
                                                         std::string_view summary,
                                                         std::string_view kinds) {
  using State = detail::SourceState<Source>;
  auto table = sized<perfhost_symbol_source>();
  table.create = []([[maybe_unused]] const perfhost_host* host,
                    [[maybe_unused]] std::uint32_t shows_progress, void** state) {
    return guarded([&] {
      if constexpr (std::is_default_constructible_v<Source>) {
        *state = new State{};
      } else {
        *state = new State{Source(Host(host), shows_progress != 0)};
      }
    });
  };
  table.destroy = [](void* state) { delete static_cast<State*>(state); };
  if constexpr (requires { &Source::find_file; }) {
    table.find_file = [](void* state, const perfhost_mapped_file* file, std::uint32_t wanted,
                         perfhost_string* path) {
      auto* own = static_cast<State*>(state);
      return guarded([&] {
        *path = borrow(own->last_path = own->source.find_file(detail::mapped_file(file), wanted));
      });
    };
  }
  if constexpr (requires { &Source::list_symbols; }) {
    table.list_symbols = [](void* state, const perfhost_mapped_file* file,
                            const perfhost_symbol_list* list) {
      return guarded([&] {
        static_cast<State*>(state)->source.list_symbols(detail::mapped_file(file),
                                                        SymbolList(list));
      });
    };
  }
  return {PERFHOST_SYMBOL_SOURCE_1, name, summary, table, kinds};
}

template <auto Function>
constexpr Provider<perfhost_symbol_source> symbol_source(std::string_view name,
                                                         std::string_view summary,
                                                         std::string_view kinds) {
  return symbol_source<detail::FunctionSource<Function>>(name, summary, kinds);
}

}  // namespace perfhost
