#include "dispatcher.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <perfhost/printer.hpp>
#include <utility>

#include "completion.hpp"
#include "support/printable.hpp"

namespace perfhost::host {
namespace {

const char* or_empty(const char* text) { return text != nullptr ? text : ""; }

std::vector<Option> declared_options(const perfhost_command& command) {
  std::vector<Option> options;
  if (command.describe != nullptr) {
    check(command.describe(&options, [](void* list, const perfhost_option* foreign) {
      const auto option = received(foreign);
      static_cast<std::vector<Option>*>(list)->push_back(
          {or_empty(option.long_name), option.short_name, option.value_kind,
           or_empty(option.value_name), or_empty(option.help)});
    }));
  }
  return options;
}

Order order_of(const perfhost_command& command) {
  return (command.flags & PERFHOST_COMMAND_MIXES_OPTIONS) != 0 ? Order::mixed
                                                               : Order::options_first;
}

// Every command has -q and -h, unless it has another use for the letter.
void add_common_options(std::vector<Option>& options) {
  const auto if_free = [&](char letter) {
    return std::ranges::count(options, letter, &Option::short_name) == 0 ? letter : '\0';
  };
  const auto quiet = std::ranges::find(options, "quiet", &Option::long_name);
  if (quiet == options.end()) {
    options.push_back(
        {.long_name = "quiet", .short_name = if_free('q'), .help = "Show no warnings"});
  } else if (quiet->short_name == '\0') {
    quiet->short_name = if_free('q');
  }
  options.push_back({.long_name = "help", .short_name = if_free('h'), .help = "Show this help"});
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

perfhost_provider describe(const Entry& entry) {
  return {sizeof(perfhost_provider),
          entry.declaration.interface_id.c_str(),
          entry.name().c_str(),
          entry.declaration.summary.c_str(),
          entry.path.c_str(),
          entry.problem.empty() ? nullptr : entry.problem.c_str(),
          nullptr,
          entry.declaration.selector.c_str(),
          entry.aliases.c_str()};
}

}  // namespace

std::vector<Option> global_options() {
  return {{"plugin", '\0', PERFHOST_VALUE_REQUIRED, "PLUGIN",
           "Use this file, name or folder of events, ahead of all others (repeatable)"},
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
    show(program_help(registry_, options));
    if (!wants_help) throw Error("", 1);
  } else {
    std::vector<std::string> arguments(global.rest.begin() + 1, global.rest.end());
    if (wants_help) arguments.insert(arguments.begin(), "--help");
    try {
      run_command(global.rest.front(), arguments);
    } catch (const Error& error) {
      // One of them may be the cause, so this is part of the error and not for -q to hide.
      if (*error.what() != '\0') quiet_ = false;
      warn_of_broken_plugins();
      throw;
    }
  }
  flush_stdout();
}

void Dispatcher::run_command(const std::string& name, const std::vector<std::string>& arguments) {
  const auto& entry = registry_.load(PERFHOST_COMMAND_1, name, Match::exact);
  const auto command = received(static_cast<const perfhost_command*>(entry.table));
  if (command_name_.empty()) command_name_ = name;
  if (command.run == nullptr) throw Error("plugin " + entry.path + " lacks a required function");
  auto options = declared_options(command);
  const std::size_t declared_count = options.size();
  add_common_options(options);
  auto parsed = parse_arguments(options, arguments, order_of(command));
  if (order_of(command) == Order::options_first && !parsed.rest.empty()) {
    // The command's own options may come before the action, which then must have them too.
    const auto word = arguments.end() - std::ssize(parsed.rest);
    const auto action = name + " " + *word;
    if ((word == arguments.begin() || word[-1] != "--") &&
        registry_.has(PERFHOST_COMMAND_1, action)) {
      std::vector<std::string> others(arguments.begin(), word);
      others.insert(others.end(), word + 1, arguments.end());
      return run_command(action, others);
    }
  }
  if (is_set(parsed, options, "help")) {
    show(command_help(entry, command.arguments, options));
    return;
  }
  if (command.arguments == nullptr && !parsed.rest.empty()) {
    throw UsageError(fmt::format("{} takes no argument, but got '{}'", name, parsed.rest.front()));
  }
  quiet_ = quiet_ || is_set(parsed, options, "quiet");
  std::erase_if(parsed.uses, [&](const auto& use) { return use.option >= declared_count; });
  warn_of_broken_plugins();
  for (const auto& problem : std::exchange(setting_problems_, {})) warn(problem);
  invoke(command, interface_, parsed, command_line_);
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
    options = declared_options(command);
    add_common_options(options);
    request.order = order_of(command);
    request.usage = or_empty(command.arguments);
  }
  request.options = options;
  const auto offers = offers_for(registry_, request);
  if (offers.events) run_command("list", {"--raw-dump"});
  for (const auto& offer : offers.words) write_stdout(printable_lines(offer) + "\n");
}

void Dispatcher::show(const HelpPage& page) const {
  write_stdout(printable_lines(shows_man_pages_ ? as_man_page(page) : as_text(page)));
}

// Tools that run `perf` choose their flags by this number.
std::string Dispatcher::version_line() const {
  const auto name = std::filesystem::path(or_empty(command_line_[0])).filename().string();
  return name == "perf" || name.starts_with("perf_")
             ? "perf version 6.1.0-perfhost-" PERFHOST_VERSION "\n"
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

perfhost_host Dispatcher::make_interface() {
  auto host = sized<perfhost_host>();
  host.self = this;
  host.version = PERFHOST_VERSION;
  host.load = [](void* self, const char* interface_id, const char* name, perfhost_provider* out) {
    return guarded([&] {
      auto& registry = static_cast<Dispatcher*>(self)->registry_;
      const auto& entry = registry.load(interface_id, name, Match::or_prefix);
      auto provider = describe(entry);
      provider.table = entry.table;
      perfhost_copy_struct(out, &provider);
    });
  };
  host.list = [](void* self, void* visitor,
                 perfhost_status (*visit)(void*, const perfhost_provider*)) {
    return guarded([&] {
      for (const auto& entry : static_cast<Dispatcher*>(self)->registry_.entries()) {
        const auto provider = describe(entry);
        check(visit(visitor, &provider));
      }
    });
  };
  host.warn = [](void* self, const char* message) {
    static_cast<Dispatcher*>(self)->warn(message);
  };
  host.run = [](void* self, const char* const* arguments, std::uint32_t count) {
    return guarded([&] {
      static_cast<Dispatcher*>(self)->run(
          parse_arguments(global_options(), {arguments, arguments + count}));
    });
  };
  host.list_settings = [](void* self, void* visitor,
                          perfhost_status (*visit)(void*, const perfhost_setting*)) {
    return guarded([&] {
      for (const auto& [name, setting] : static_cast<Dispatcher*>(self)->settings_.all()) {
        const perfhost_setting each{sizeof(each), name.c_str(), setting->value.c_str(),
                                    setting->origin.c_str()};
        check(visit(visitor, &each));
      }
    });
  };
  host.override_setting = [](void* self, const perfhost_setting* foreign) {
    const auto setting = received(foreign);
    return guarded([&] {
      static_cast<Dispatcher*>(self)->settings_.set(setting.name,
                                                    {setting.value, or_empty(setting.origin)});
    });
  };
  return host;
}

}  // namespace perfhost::host
