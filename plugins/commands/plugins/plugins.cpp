#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <functional>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>
#include <perfhost/table_builder.hpp>

#include "checks.hpp"
#include "os/file_descriptor.hpp"
#include "starter.hpp"

namespace perfhost::plugins {
namespace {

namespace fs = std::filesystem;
using Providers = std::vector<perfhost_provider>;

const std::string& sole_argument(const Invocation& invocation, const char* what) {
  if (invocation.arguments.size() != 1) throw UsageError(fmt::format("expected one {}", what));
  return invocation.arguments.front();
}

// The registry is settled when the program starts, so it starts again with the file ahead of all.
Providers providers_in_file(const Invocation& invocation, const std::string& file) {
  if (!fs::exists(file)) throw Error(file + " does not exist");
  if (fs::is_directory(file)) throw Error(file + " is a folder, not a plugin's file");
  const auto path = fs::absolute(file).lexically_normal().string();
  auto providers = invocation.host.providers();
  if (providers.front().path != path) {
    std::vector<const char*> words = {"perfhost", "--plugin", path.c_str()};
    for (const auto& word : std::span(invocation.command_line).subspan(1))
      words.push_back(word.c_str());
    words.push_back(nullptr);
    execv("/proc/self/exe", const_cast<char**>(words.data()));
    kernel::throw_errno("cannot start perfhost");
  }
  std::erase_if(providers, [&](const auto& each) { return each.path != path; });
  return providers;
}

bool is_option(const perfhost_provider& provider) {
  return provider.interface_id == std::string_view(PERFHOST_OPTION_1);
}

// An option is shown as it is typed, and its selector as the interface alone.
std::string name_of(const perfhost_provider& provider) {
  return (is_option(provider) ? "--" : "") + std::string(provider.name);
}

std::string aliases_of(const perfhost_provider& provider) {
  return (is_option(provider) && *provider.aliases != '\0' ? "-" : "") +
         std::string(provider.aliases);
}

std::string selector_of(const perfhost_provider& provider) {
  const std::string selector = provider.selector;
  return is_option(provider) ? selector.substr(0, selector.find(' ')) : selector;
}

std::string status_of(const perfhost_provider& provider) {
  return provider.problem != nullptr ? provider.problem : "found";
}

struct TableCommand {
  PrintSettings print;

  void declare(Options& options) {
    options.value("format", print.format, "FORMAT", "The output format (default: text)");
  }

  void show(const Host& host, TableBuilder& table) const {
    Printer printer(host, print);
    printer.print(table.build());
    printer.finish();
  }

  static void add_column(TableBuilder& table, const char* name, const char* heading,
                         const Providers& providers, const auto& text_of) {
    auto& column = table.add_column(name, heading);
    for (const auto& each : providers) column.add_text(std::invoke(text_of, each));
  }

  static TableBuilder table_of(const Providers& providers) {
    TableBuilder table;
    add_column(table, "interface", "Interface", providers, &perfhost_provider::interface_id);
    add_column(table, "name", "Name", providers, name_of);
    return table;
  }
};

struct List : TableCommand {
  static constexpr auto examples = "perfhost plugins list";

  int run(const Invocation& invocation) const {
    auto providers = invocation.host.providers();
    std::ranges::stable_sort(providers, {}, [](const perfhost_provider& each) {
      return std::pair<std::string_view, std::string_view>(each.interface_id, each.name);
    });
    auto table = table_of(providers);
    add_column(table, "path", "File", providers, &perfhost_provider::path);
    add_column(table, "status", "Status", providers, status_of);
    show(invocation.host, table);
    return 0;
  }
};

struct Plugins : List {
  static constexpr auto arguments = "[list | info | new | check]";
  static constexpr auto examples = "perfhost plugins list";

  int run(const Invocation& invocation) const {
    if (invocation.arguments.empty()) return List::run(invocation);
    throw UsageError(unknown_name_message("action", invocation.arguments.front(),
                                          {"check", "info", "list", "new"}));
  }
};

struct Info : TableCommand {
  static constexpr auto arguments = "NAME | FILE";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost plugins info ./directory.so";

  int run(const Invocation& invocation) const {
    const auto& name = sole_argument(invocation, "name or file");
    const bool is_file = name.find('/') != std::string::npos || name.ends_with(".so");
    const auto providers =
        is_file ? providers_in_file(invocation, name) : named(invocation.host, name);
    if (*providers.front().interface_id == '\0')
      throw Error(name + ": " + providers.front().problem);
    auto table = table_of(providers);
    add_column(table, "aliases", "Aliases", providers, aliases_of);
    add_column(table, "summary", "Summary", providers, &perfhost_provider::summary);
    add_column(table, "path", "File", providers, &perfhost_provider::path);
    add_column(table, "status", "Status", providers, status_of);
    add_column(table, "selector", "Loaded for", providers, selector_of);
    show(invocation.host, table);
    return 0;
  }

  // By a name or an alias of their own, or by that of their file.
  static Providers named(const Host& host, const std::string& name) {
    Providers found;
    std::vector<std::string> known;
    for (const auto& provider : host.providers()) {
      auto names = split_list(provider.aliases);
      names.insert(names.end(), {provider.name, fs::path(provider.path).stem()});
      if (std::ranges::count(names, name) != 0) found.push_back(provider);
      // An abbreviation is no suggestion.
      std::erase_if(names, [&](const std::string& each) {
        const std::string_view own(provider.name);
        return own.substr(own.rfind(' ') + 1).starts_with(each.substr(each.rfind(' ') + 1)) &&
               each != own;
      });
      known.insert(known.end(), names.begin(), names.end());
    }
    std::ranges::sort(known);
    known.erase(std::ranges::unique(known).begin(), known.end());
    if (found.empty()) throw Error(unknown_name_message("plugin", name, known));
    return found;
  }
};

struct Check : TableCommand {
  static constexpr auto arguments = "FILE";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost plugins check ./directory.so";

  int run(const Invocation& invocation) const {
    const auto& file = sole_argument(invocation, "file");
    const auto providers = providers_in_file(invocation, file);
    auto table = table_of(providers);
    auto& results = table.add_column("result", "Result");
    bool is_sound = true;
    for (const auto& provider : providers) {
      const auto fault = find_fault(invocation.host, provider);
      results.add_text(fault.empty() ? "ok" : fault);
      is_sound &= fault.empty();
    }
    show(invocation.host, table);
    return is_sound ? 0 : 1;
  }
};

struct New {
  static constexpr auto arguments =
      "command|sort-key|format|importer|stack-filter|symbol-source|unwinder|pmu|decoder|demangler|"
      "store NAME";
  static constexpr auto examples = "perfhost plugins new sort-key directory";

  static int run(const Invocation& invocation) {
    const auto& words = invocation.arguments;
    if (words.size() != 2) throw UsageError(fmt::format("expected {}", arguments));
    write_starter(words[0], words[1]);
    write_stdout(fmt::format(
        "Wrote the folder {0}. Next:\n  cmake -S {0} -B {0}/build && cmake --build {0}/build\n"
        "  perfhost plugins check {0}/build/{0}.so\n",
        words[1]));
    return 0;
  }
};

}  // namespace

constexpr auto base = command<Plugins>("plugins", "List, inspect, start and check plugins");
constexpr auto list = command<List>("plugins list", "List the plugins that are found, and where");
constexpr auto info =
    command<Info>("plugins info", "Show what a plugin provides, without loading it");
constexpr auto start = command<New>("plugins new", "Write a CMake project for a new plugin");
constexpr auto trial = command<Check>("plugins check", "Try a plugin in a child process");

}  // namespace perfhost::plugins

PERFHOST_PLUGIN(perfhost::plugins::base, perfhost::plugins::list, perfhost::plugins::info,
                perfhost::plugins::start, perfhost::plugins::trial)
