#pragma once

#include <perfhost/demangler.h>

#include <optional>
#include <perfhost/host.hpp>
#include <span>

#include "engine/symbols/symbol_table.hpp"

namespace perfhost::symbols {

// Gives symbols the names that people see, through the demangler plugins. For the command's thread.
class Demangler {
 public:
  explicit Demangler(const Host& host) : host_(host) {}

  void leave_names_mangled() { has_routes_ = true; }

  // Printable. A name that no plugin knows is otherwise left as it is.
  std::string demangle(std::string_view name);

  struct Choice {
    const RawSymbol* symbol = nullptr;
    std::string name;
  };
  // Chooses among aliases as perf does, so that both tools name a function alike.
  Choice choose(std::span<const RawSymbol> aliases);

 private:
  struct Route {
    std::string start;
    std::string provider;
    std::optional<Loaded<perfhost_demangler>> plugin;
    bool is_retired = false;
  };

  void find_routes();
  std::string ask(Route& route, const std::string& name);

  Host host_;
  bool has_routes_ = false;
  std::vector<Route> routes_;  // In the order of asking.
};

}  // namespace perfhost::symbols
