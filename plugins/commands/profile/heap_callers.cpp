#include "heap_callers.hpp"

#include <algorithm>
#include <initializer_list>

#include "heap_allocators.hpp"

namespace perfhost::profiling {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(starts, [name](auto start) { return name.starts_with(start); });
}

bool is_standard_file(std::string_view name) {
  return starts_with_any(name, {"libc.so", "libc-2.", "ld-linux", "ld-musl", "libstdc++.so",
                                "libc++.so", "libc++abi.so"});
}

// Not all of std: the program's own code is inlined into std::function and std::thread.
bool is_standard_function(std::string_view name) {
  if (starts_with_any(name, {"__gnu_cxx::new_allocator", "alloc::raw_vec::", "alloc::alloc::"}) ||
      name == "strdup" || name == "__strdup" || name == "strndup" || name == "__strndup")
    return true;
  if (!name.starts_with("std::")) return false;
  for (const std::string_view scope : {"std::", "__cxx11::", "__1::"}) {
    if (name.starts_with(scope)) name.remove_prefix(scope.size());
  }
  return starts_with_any(name, {"allocator",
                                "__new_allocator",
                                "__libcpp_",
                                "basic_string",
                                "vector<",
                                "_Vector_base",
                                "deque<",
                                "_Deque_base",
                                "list<",
                                "_List_base",
                                "map<",
                                "set<",
                                "_Rb_tree",
                                "__tree<",
                                "unordered_",
                                "_Hashtable",
                                "__hash_table<",
                                "__detail::_Hashtable",
                                "__detail::_Map_base",
                                "__detail::_Insert",
                                "__split_buffer<"});
}

}  // namespace

Callers::Owner Callers::owner_of(LocationId location) {
  const auto& catalog = recording_.catalog();
  const auto& file = catalog.files[catalog.locations[location].file];
  if (file.name.starts_with(preloaded_library_stem)) return Owner::allocator;
  auto& names = recording_.names();
  const auto function = names.symbol(names.symbol_of(location)).name;
  if (starts_with_any(function, {"operator new", "__rust_alloc", "__rust_realloc", "__rdl_"}))
    return Owner::allocator;
  return is_standard_file(file.name) || is_standard_function(function) ? Owner::standard_library
                                                                       : Owner::program;
}

std::uint32_t Callers::find_depth(StackId stack) {
  const auto& stacks = recording_.catalog().stacks;
  std::uint32_t of_allocator = 0;
  // The outermost frame is the entry point or the mark of a cut, neither of which is a caller.
  for (std::uint32_t depth = 0; stack != stacks.root && stacks[stack].caller != stacks.root;
       stack = stacks[stack].caller, ++depth) {
    const Owner owner = owner_of(stacks[stack].label);
    if (owner == Owner::program) return depth;
    if (owner == Owner::allocator) of_allocator = depth + 1;
  }
  return of_allocator;
}

std::uint32_t Callers::depth_in(StackId stack) {
  const auto [known, is_new] = depths_.try_emplace(stack);
  if (is_new) known->second = find_depth(stack);
  return known->second;
}

}  // namespace perfhost::profiling
