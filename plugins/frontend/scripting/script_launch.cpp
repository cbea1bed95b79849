#include "frontend/scripting/script_launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <perfhost/printer.hpp>

#include "commands/forwarding.hpp"
#include "frontend/scripting/dlfilter_options.hpp"
#include "frontend/scripting/installed.hpp"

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
  if (!forwarding::has_command(host, command))
    throw Error("the plugin " + command + ".so is missing");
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

// An invocation of `script`, with the options of this file set apart.
struct Request {
  std::optional<std::string> script;
  std::optional<std::string> skeleton;
  bool lists_scripts = false;
  bool lists_dlfilters = false;
  std::vector<std::pair<std::string, perfhost_option_use>> others;  // With their names.
  std::vector<std::string> arguments;
};

Request request_of(const perfhost_command& plain, const perfhost_invocation& call) {
  Request request;
  for (const auto* argument = call.arguments; *argument != nullptr; ++argument) {
    request.arguments.emplace_back(*argument);
  }
  if (call.option_count == 0) return request;
  const auto names = forwarding::option_names(plain);
  for (const auto* foreign : std::span(call.options, call.option_count)) {
    const auto use = received(foreign);
    const auto& name = names.at(use.option);
    if (name == "--script") {
      request.script = use.value;
    } else if (name == "--gen-script") {
      request.skeleton = use.value;
    } else if (name == "--list") {
      request.lists_scripts = use.negated == 0;
    } else if (name == "--list-dlfilters") {
      request.lists_dlfilters = use.negated == 0;
    } else {
      request.others.emplace_back(name, use);
    }
  }
  return request;
}

// Without a path, it writes a skeleton.
void run_language(const Host& host, const std::string& language,
                  const std::optional<std::string>& path, const Request& request) {
  std::vector<std::string> words{command_for(host, language)};
  const auto accepted = forwarding::option_names(host, words[0]);
  for (const auto& [name, use] : request.others) {
    if (std::ranges::count(accepted, name) != 0) {
      words.push_back(forwarding::as_argument(name, use));
    } else {
      host.warn(name + " has no effect on a script");
    }
  }
  if (!path) words.emplace_back("--generate");
  words.emplace_back("--");
  if (path) words.push_back(*path);
  words.insert(words.end(), request.arguments.begin(), request.arguments.end());
  host.run(words);
}

// Says whether the request was one for this file.
bool hand_over(const Host& host, const Request& request) {
  if (request.script && request.skeleton) throw UsageError("-s and -g cannot be combined");
  if (request.lists_scripts) {
    list_installed_scripts();
  } else if (request.lists_dlfilters) {
    list_dlfilters();
  } else if (request.script == "lang") {
    for (const auto& language : languages(host)) write_stdout(language + "\n");
  } else if (request.script) {
    const auto [language, path] = split_script(*request.script);
    run_language(host, language, path, request);
  } else if (request.skeleton) {
    run_language(host, *request.skeleton, std::nullopt, request);
  } else if (request.arguments.empty()) {
    return false;
  } else if (request.others.empty()) {
    run_installed_script(request.arguments);
  } else {
    throw UsageError(fmt::format("without -s, '{}' starts an installed script, and {} must follow",
                                 request.arguments.front(), request.others.front().first));
  }
  return true;
}

}  // namespace

void declare_script_options(Options& options) {
  const auto handed_over = [](std::string_view) {};
  options.on_value("script,s", "[LANGUAGE:]FILE",
                   "Give the samples to this Python or Perl script instead.\n"
                   "'lang' lists the languages",
                   handed_over);
  options.on_value("gen-script,g", "LANGUAGE",
                   "Write a script with a handler for each event instead", handed_over);
  const auto handed_over_flag = [](const Options::Use&) {};
  options.custom("list,l", PERFHOST_VALUE_NONE, "", "List perf's installed scripts instead",
                 handed_over_flag);
  options.custom("list-dlfilters", PERFHOST_VALUE_NONE, "", "List its installed filters instead",
                 handed_over_flag);
}

perfhost_status run_or_hand_over(const perfhost_command& plain, const perfhost_host* host,
                                 const perfhost_invocation* invocation) {
  return guarded([&] {
    if (hand_over(Host(host), request_of(plain, received(invocation)))) return;
    check(plain.run(host, invocation));
  });
}

}  // namespace perfhost::script
