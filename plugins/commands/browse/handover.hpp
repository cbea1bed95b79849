// Lets a command that prints text hand over to the browser, which is another plugin.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <perfhost/command.hpp>

#include "commands/forwarding.hpp"

namespace perfhost::handover {

// The browser ends with this before it reads anything, if the terminal will not do.
constexpr int unusable_terminal = 69;

// A command with the options that choose its display. They are read below, before it runs.
template <typename Command>
struct WithDisplays : Command {
  void declare(Options& options) {
    Command::declare(options);
    options.custom("tui", PERFHOST_VALUE_NONE, "", "Open the browser (default on a terminal)",
                   [](const Options::Use&) {});
    options.custom("stdio", PERFHOST_VALUE_NONE, "", "Print text (default elsewhere)",
                   [](const Options::Use&) {});
  }
};

// For `report`, whose text shows no code. A handler runs only if the browser has not.
inline void declare_code_options(Options& options) {
  const auto add = [&](std::string_view names, const std::string& value, const std::string& help) {
    options.custom(names, value.empty() ? PERFHOST_VALUE_NONE : PERFHOST_VALUE_REQUIRED, value,
                   "In the browser: " + help,
                   [](const Options::Use&) { throw Error("it is for the browser, not for text"); });
  };
  add("prefix", "FOLDER", "look for source files under this folder");
  add("prefix-strip", "N", "first drop N folders of their paths");
  add("disassembler-style,M", "STYLE", "att (default) or intel");
  add("source", "", "show source lines among instructions (default)");
  add("asm-raw", "", "show the bytes of each instruction");
}

// The command line again, for the browser.
struct Request {
  Request(const perfhost_invocation& invocation, const std::vector<std::string>& own_names) {
    for (const auto* foreign : std::span(invocation.options, invocation.option_count)) {
      const auto use = received(foreign);
      const auto& name = own_names.at(use.option);
      if (name == "--tui" || name == "--stdio") {
        wants_browser = (name == "--tui") == (use.negated == 0);
        continue;
      }
      names.push_back(name);
      words.push_back(forwarding::as_argument(name, use));
    }
    words.emplace_back("--");
    std::ranges::move(detail::strings_until_null(invocation.arguments), std::back_inserter(words));
  }

  std::optional<bool> wants_browser;
  std::vector<std::string> names;
  std::vector<std::string> words;
};

inline bool is_browser_usual(const Host& host, const std::string& setting_name) {
  if (isatty(STDIN_FILENO) == 0 || isatty(STDOUT_FILENO) == 0) return false;
  const auto setting = host.setting(setting_name);
  return !setting || setting->parse(parse_truth);
}

// Why the browser cannot take the request. Empty if it can.
inline std::string find_obstacle(const Host& host, const std::string& browser,
                                 const Request& request) {
  if (!forwarding::has_command(host, browser)) return "the plugin browse.so is missing";
  try {
    const auto known = forwarding::option_names(host, browser);
    for (const auto& name : request.names) {
      if (name.starts_with("--header") || std::ranges::count(known, name) == 0)
        return name + " is for text";
    }
    return {};
  } catch (const Error& error) {
    if (!request.wants_browser) host.warn(error.what());
    return error.what();
  }
}

// False if the command should print text.
inline bool browse(const Host& host, const std::string& browser, const std::string& setting,
                   Request request) {
  const bool insists = request.wants_browser == true;
  if (request.wants_browser == false || (!insists && !is_browser_usual(host, setting)))
    return false;
  if (const auto obstacle = find_obstacle(host, browser, request); !obstacle.empty()) {
    if (insists) throw UsageError("cannot open the browser: " + obstacle);
    return false;
  }
  try {
    request.words.insert(request.words.begin(), browser);
    host.run(request.words);
    return true;
  } catch (const Error& error) {
    if (insists || error.code() != unusable_terminal) throw;
    return false;
  }
}

// As perfhost::command. Command::browser names the command to hand over to, and
// Command::browser_setting the setting that can turn that off.
template <typename Command>
constexpr Provider<perfhost_command> command(std::string_view name, std::string_view summary) {
  using Full = WithDisplays<Command>;
  auto provider = perfhost::command<Full>(name, summary);
  provider.table.run = [](const perfhost_host* host, const perfhost_invocation* foreign) {
    return guarded([&] {
      const auto invocation = received(foreign);
      const auto names = forwarding::option_names(perfhost::command<Full>("", "").table);
      if (!browse(Host(host), Command::browser, Command::browser_setting, {invocation, names}))
        detail::run_command<Full>(host, invocation);
    });
  };
  return provider;
}

}  // namespace perfhost::handover
