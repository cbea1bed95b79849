#include "frontend/scripting/script_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/printer.hpp>

#include "frontend/scripting/dlfilter_options.hpp"
#include "frontend/scripting/installed.hpp"
#include "support/commands.hpp"

namespace perfhost::script {
namespace {

constexpr std::string_view command_prefix = "script-";

struct Bundled {
  std::string_view language;
  std::string_view extension;
};
constexpr std::array<Bundled, 2> bundled{{{"python", "py"}, {"perl", "pl"}}};

std::vector<std::string> languages(const Host& host) {
  std::vector<std::string> found;
  for (const auto& provider : host.providers()) {
    const std::string_view name = provider.name;
    if (provider.problem == nullptr &&
        std::string_view(provider.interface_id) == PERFHOST_COMMAND_1 &&
        name.starts_with(command_prefix)) {
      found.emplace_back(name.substr(command_prefix.size()));
    }
  }
  return found;
}

// Takes a language's name or extension.
std::string command_for(const Host& host, std::string word) {
  for (char& letter : word) letter = static_cast<char>(std::tolower(std::uint8_t(letter)));
  const auto* known = std::ranges::find_if(bundled, [&](const Bundled& each) {
    return word == each.language || word == each.extension;
  });
  if (known != bundled.end()) word = known->language;
  if (std::ranges::count(languages(host), word) != 0) return std::string(command_prefix) + word;
  if (known == bundled.end()) {
    throw UsageError(fmt::format("no plugin runs scripts of the kind '{}' (see -s lang)", word));
  }
  auto command = std::string(command_prefix) + word;
  if (!has_command(host, command)) throw Error("the plugin " + command + ".so is missing");
  return command;  // The host says why it cannot be used.
}

// The language and the path in "[LANGUAGE:]FILE".
std::pair<std::string, std::string> split_script(const std::string& value) {
  const auto colon = value.find(':');
  if (colon < value.find('/') && !std::filesystem::exists(value)) {
    return {value.substr(0, colon), value.substr(colon + 1)};
  }
  const std::string extension = std::filesystem::path(value).extension();
  if (extension.empty()) {
    throw UsageError(
        fmt::format("the language of {0} is unclear: say so, as in python:{0}", value));
  }
  return {extension.substr(1), value};
}

}  // namespace

void ScriptLaunch::declare(Options& options) {
  options.value(
      "script,s", script_, "[LANGUAGE:]FILE",
      "Give the samples to this Python or Perl script instead.\n'lang' lists the languages");
  options.value("gen-script,g", skeleton_, "LANGUAGE",
                "Write a script with a handler for each event instead");
  options.flag("all-cpus,a", records_all_cpus_,
               "Make an installed script record the whole system.\nA recording is always read for "
               "all its CPUs");
  options.flag("list,l", lists_scripts_, "List perf's installed scripts instead");
  options.flag("list-dlfilters", lists_dlfilters_, "List the installed filters for --dlfilter");
}

void ScriptLaunch::include(Options& options, Options others) {
  options.include(std::move(others), [this](const std::string& name, const Options::Use& use) {
    others_.push_back({name, std::optional<std::string>(use.value), use.negated});
  });
}

// Without a path, it writes a skeleton.
void ScriptLaunch::run_language(const Invocation& invocation, const std::string& language,
                                const std::optional<std::string>& path) const {
  const auto& host = invocation.host;
  CommandCall call{.command = command_for(host, language), .arguments = invocation.arguments};
  const auto accepted = option_names(host, call.command);
  for (const auto& option : others_) {
    if (std::ranges::count(accepted, option.name) != 0) {
      call.options.push_back(option);
    } else {
      host.warn(with_dashes(option.name) + " has no effect on a script");
    }
  }
  if (path) {
    call.arguments.insert(call.arguments.begin(), *path);
  } else {
    call.options.push_back({"generate"});
  }
  host.run_command(call);
}

bool ScriptLaunch::run(const Invocation& invocation) const {
  const auto& arguments = invocation.arguments;
  if (script_ && skeleton_) throw UsageError("-s and -g cannot be combined");
  if (lists_scripts_) {
    list_installed_scripts();
  } else if (lists_dlfilters_) {
    list_dlfilters();
  } else if (script_ == "lang") {
    for (const auto& language : languages(invocation.host)) write_stdout(language + "\n");
  } else if (script_) {
    const auto [language, path] = split_script(*script_);
    run_language(invocation, language, path);
  } else if (skeleton_) {
    run_language(invocation, *skeleton_, std::nullopt);
  } else if (arguments.empty()) {
    return false;
  } else if (others_.empty()) {
    run_installed_script(arguments, records_all_cpus_);
  } else {
    throw UsageError(fmt::format("without -s, '{}' starts an installed script, and {} must follow",
                                 arguments.front(), with_dashes(others_.front().name)));
  }
  return true;
}

}  // namespace perfhost::script
