// perf's flags that ask for what we always do.
#pragma once

#include <perfhost/options.hpp>

namespace perfhost {

inline void declare_habit(Options& options, std::string_view names, const std::string& help) {
  options.custom(names, PERFHOST_VALUE_NONE, "", help + " (always done)",
                 [](const Options::Use& use) {
                   if (use.negated) throw Error("it cannot be turned off");
                 });
}

inline void declare_modules(Options& options) {
  declare_habit(options, "modules,m", "Name the functions of kernel modules");
}

}  // namespace perfhost
