#include "dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <perfhost/printer.hpp>
#include <utility>

#include "completion.hpp"
#include "support/left_out.hpp"
#include "support/printable.hpp"
#include "support/verbose.hpp"

namespace perfhost::host {
namespace {

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

Order order_of(const perfhost_command& command) {
  return (command.flags & PERFHOST_COMMAND_MIXES_OPTIONS) != 0 ? Order::mixed
                                                               : Order::options_first;
}

bool is_set(const ParsedArguments& parsed, std::span<const Option> options, std::string_view name) {
  bool set = false;
  for (const auto& use : parsed.uses) {
    if (options[use.option].long_name == name) set = !use.negated;
  }
  return set;
}

void invoke(const perfhost_command& command, const perfhost_host& host,
            const ParsedArguments& parsed, const char* const* command_line) {
  std::vector<perfhost_option_use> uses;
  std::vector<const perfhost_option_use*> use_pointers;
  uses.reserve(parsed.uses.size());
  for (const auto& use : parsed.uses) {
    uses.push_back({sizeof(perfhost_option_use), use.option, use.negated ? 1U : 0U,
                    use.value ? use.value->c_str() : nullptr});
    use_pointers.push_back(&uses.back());
  }
  std::vector<const char*> arguments(parsed.rest.size() + 1);
  std::ranges::transform(parsed.rest, arguments.begin(), &std::string::c_str);
  const perfhost_invocation invocation{sizeof(perfhost_invocation),
                                       static_cast<std::uint32_t>(uses.size()), use_pointers.data(),
                                       arguments.data(), command_line};
  check(command.run(&host, &invocation));
}

}  // namespace

std::vector<Option> global_options() {
  return {{"plugin", '\0', PERFHOST_VALUE_REQUIRED, "PLUGIN",
           "Use this plugin or folder of events ahead of all others (repeatable)"},
          {"plugin-dir", '\0', PERFHOST_VALUE_REQUIRED, "FOLDER",
           "Use the plugins in this folder too (repeatable)"},
          {"buildid-dir", '\0', PERFHOST_VALUE_REQUIRED, "FOLDER",
           "Where the build-id cache is (default: ~/.debug)"},
          {"no-pager", '\0', PERFHOST_VALUE_NONE, "", "As always, start no pager"},
          {"man", '\0', PERFHOST_VALUE_NONE, "", "Print the help as a man page"},
          {"complete", '\0', PERFHOST_VALUE_REQUIRED, "WORD",
           "For shells: list what could end WORD, after the arguments"},
          {"list-cmds", '\0', PERFHOST_VALUE_NONE, "", "List the commands and their actions"},
          {"version", 'v', PERFHOST_VALUE_NONE, "", "Show the version"},
          {"help", 'h', PERFHOST_VALUE_NONE, "", "Show this help"}};
}

Dispatcher::Dispatcher(const PluginRequests& requests, const char* const* command_line)
    : registry_(discover_plugins(requests), [this](const std::string& text) { warn(text); }),
      command_line_(command_line),
      interface_(make_interface()),
      setting_problems_(settings_.load()) {}

void Dispatcher::refuse_if_left_out(const std::string& command, const std::string& word) {
  if (!registry_.has(left_out_interface, left_out_provider)) return;
  const auto& entry = registry_.load(left_out_interface, left_out_provider, Match::exact);
  const char* instead =
      static_cast<const LeftOut*>(entry.table)->instead_of(command.c_str(), word.c_str());
  if (instead != nullptr)
    throw UsageError(fmt::format("perf has '{}', which perfhost leaves out: {}", word, instead));
}

void Dispatcher::run(const ParsedArguments& global) {
  const auto options = global_options();
  for (const auto& use : global.uses) {
    const auto value = use.value.value_or("");
    if (use.option == buildid_dir_option)
      settings_.set(cache_folder_setting, {value, "--buildid-dir"});
    if (use.option == no_pager_option && use.negated) throw UsageError("unknown option --pager");
    if (use.option == complete_option) return complete(value, global.rest);
  }
  shows_man_pages_ = is_set(global, options, "man");
  const bool wants_help = shows_man_pages_ || is_set(global, options, "help");
  if (is_set(global, options, "version")) {
    write_stdout(version_line());
  } else if (is_set(global, options, "list-cmds")) {
    for (const auto& name : registry_.names_of(PERFHOST_COMMAND_1))
      write_stdout(printable(name) + "\n");
  } else if (global.rest.empty()) {
    warn_of_broken_plugins();
    show(program_help(registry_, options, shows_man_pages_));
    if (!wants_help) throw Error("", 1);
  } else if (const auto list = wants_help ? list_of(registry_, global.rest.front()) : "";
             !list.empty()) {
    write_stdout(printable_lines(list));
  } else {
    std::vector<std::string> arguments(global.rest.begin() + 1, global.rest.end());
    if (wants_help) arguments.insert(arguments.begin(), "--help");
    try {
      run_command({.command = global.rest.front(), .words = arguments});
    } catch (const Error& error) {
      // One of them may be the cause, so this is part of the error and not for -q to hide.
      if (*error.what() != '\0') quiet_ = false;
      warn_of_broken_plugins();
      throw;
    }
  }
  flush_stdout();
}

// A letter that takes a value before the action may be a flag of the action. The value would then
// become an argument, such as the program to run.
void Dispatcher::require_options_alone(const Call& action, const std::string& word) {
  if (action.words.empty()) return;
  const auto& entry = registry_.load(PERFHOST_COMMAND_1, action.command, Match::exact);
  const auto command = received(static_cast<const perfhost_command*>(entry.table));
  const auto rest =
      parse_arguments(CommandOptions(registry_, command).all(), action.words, order_of(command))
          .rest;
  if (!rest.empty())
    throw UsageError(fmt::format("no option of '{}' takes '{}'", word, rest.front()));
}

ParsedArguments Dispatcher::parse_words(const std::string& command, std::span<const Option> options,
                                        const std::vector<std::string>& words, Order order) try {
  return parse_arguments(options, words, order);
} catch (const UnknownOption& unknown) {
  refuse_if_left_out(command, unknown.spelling);
  throw;
}

void Dispatcher::become_verbose(int level, const Entry& command) {
  tell(fmt::format("the command '{}' is in {}", command.name(), command.path));
  for (const auto& [name, setting] : settings_.all())
    tell(fmt::format("{} = {} ({})", name, setting->value, setting->origin));
  settings_.set(verbosity_setting, {std::to_string(level), "option --verbose"});
  if (level > 1) registry_.tell_of_loading(tell);
}

void Dispatcher::run_command(const Call& call) {
  const auto& name = call.command;
  if (!registry_.has(PERFHOST_COMMAND_1, name)) refuse_if_left_out("", name);
  const auto& entry = registry_.load(PERFHOST_COMMAND_1, name, Match::exact);
  const auto command = received(static_cast<const perfhost_command*>(entry.table));
  if (command_name_.empty()) command_name_ = name;
  if (command.run == nullptr) throw Error("plugin " + entry.path + " lacks a required function");

  const CommandOptions options(registry_, command);
  auto parsed = parse_words(entry.name(), options.all(), call.words, order_of(command));
  auto place = parsed.uses.begin();
  for (const auto& use : call.options)
    place = parsed.uses.insert(place, options.find(use, entry.name())) + 1;
  if (order_of(command) == Order::options_first && !parsed.rest.empty()) {
    // The command's own options may come before the action, which then must have them too.
    const auto word = call.words.end() - std::ssize(parsed.rest);
    Call action{name + " " + *word, call.options, {call.words.begin(), word}, call.arguments};
    if ((word == call.words.begin() || word[-1] != "--") &&
        registry_.has(PERFHOST_COMMAND_1, action.command)) {
      require_options_alone(action, *word);
      action.words.insert(action.words.end(), word + 1, call.words.end());
      return run_command(action);
    }
    if (registry_.has_actions(name)) refuse_if_left_out(name, *word);
  }
  if (is_set(parsed, options.all(), "help"))
    return show(command_help(registry_, entry, command, options.all()));
  parsed.rest.insert(parsed.rest.end(), call.arguments.begin(), call.arguments.end());
  if (command.arguments == nullptr && !parsed.rest.empty())
    throw UsageError(fmt::format("{} takes no argument, but got '{}'", name, parsed.rest.front()));
  quiet_ = quiet_ || is_set(parsed, options.all(), "quiet");
  warn_of_broken_plugins();
  for (const auto& problem : std::exchange(setting_problems_, {})) warn(problem);

  if (const int level = options.verbosity(parsed.uses)) become_verbose(level, entry);

  const RunningCommand running(running_, options, parsed.uses);
  std::erase_if(parsed.uses, [&](const auto& use) { return !options.is_own(use); });
  invoke(command, interface_, parsed, command_line_);
}

void Dispatcher::run_for_plugin(const perfhost_command_call& given) {
  Call call{given.command};
  for (const auto* foreign : std::span(given.options, given.option_count)) {
    const auto option = received(foreign);
    call.options.push_back(
        {option.name,
         option.value != nullptr ? std::optional<std::string>(option.value) : std::nullopt,
         option.negated != 0});
  }
  if (running_ != nullptr)
    std::ranges::copy(running_->passed_to(call.command), std::back_inserter(call.options));
  for (const auto* word = given.words; word != nullptr && *word != nullptr; ++word)
    call.words.emplace_back(*word);
  for (const auto* word = given.arguments; word != nullptr && *word != nullptr; ++word)
    call.arguments.emplace_back(*word);
  // The other command's -q must not silence the caller.
  const auto restore = [was_quiet = quiet_](bool* quiet) { *quiet = was_quiet; };
  const std::unique_ptr<bool, decltype(restore)> until_the_end(&quiet_, restore);
  run_command(call);
}

void Dispatcher::complete(const std::string& word, const std::vector<std::string>& earlier_words) {
  quiet_ = true;
  CompletionRequest request{.word = word};
  auto options = global_options();
  for (const auto& earlier : earlier_words) {
    const auto longer = request.command.empty() ? earlier : request.command + " " + earlier;
    if (request.command.empty() || registry_.has(PERFHOST_COMMAND_1, longer)) {
      request.command = longer;
    } else {
      request.arguments.push_back(earlier);
    }
  }
  if (!request.command.empty()) {
    const auto& entry = registry_.load(PERFHOST_COMMAND_1, request.command, Match::exact);
    const auto command = received(static_cast<const perfhost_command*>(entry.table));
    options = CommandOptions(registry_, command).all();
    request.order = order_of(command);
    request.usage = or_empty(command.arguments);
  }
  request.options = options;
  const auto offers = offers_for(registry_, request);
  if (offers.events) run_command({"list", {{"raw-dump"}}});
  for (const auto& offer : offers.words) write_stdout(printable_lines(offer) + "\n");
}

void Dispatcher::show(const HelpPage& page) const {
  write_stdout(printable_lines(shows_man_pages_ ? as_man_page(page) : as_text(page)));
}

// Tools that run `perf` choose their flags by this number.
std::string Dispatcher::version_line() const {
  const auto name = std::filesystem::path(or_empty(command_line_[0])).filename().string();
  return name == "perf" || name.starts_with("perf_")
             ? "perf version 6.12.0-perfhost-" PERFHOST_VERSION "\n"
             : "perfhost version " PERFHOST_VERSION "\n";
}

void Dispatcher::warn(const std::string& message) const {
  if (!quiet_)
    std::fputs(("perfhost: warning: " + printable_lines(message) + "\n").c_str(), stderr);
}

void Dispatcher::warn_of_broken_plugins() {
  if (quiet_ || std::exchange(warned_of_broken_plugins_, true)) return;
  for (const auto& entry : registry_.entries()) {
    if (!entry.problem.empty() && !entry.duplicate && !entry.is_absent)
      warn(entry.problem_message());
  }
}

}  // namespace perfhost::host
