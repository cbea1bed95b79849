#include <algorithm>
#include <map>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "editing.hpp"
#include "rewriting.hpp"

namespace perfhost::config {
namespace {

using perfconfig::Entry;
using perfconfig::File;

struct Request {
  std::string name;
  std::optional<std::string> value;  // To set it to.

  static Request parse(std::string_view argument) {
    const auto equals = argument.find('=');
    Request request{checked_name(argument.substr(0, equals))};
    if (equals != std::string_view::npos) request.value = argument.substr(equals + 1);
    return request;
  }
};

// Each name once, where it first appears, with the value that wins.
std::vector<Entry> winners(std::vector<Entry> entries) {
  std::vector<Entry> merged;
  std::map<std::string, std::size_t> places;
  for (auto& entry : entries) {
    const auto [place, is_new] = places.emplace(entry.name, merged.size());
    (is_new ? merged.emplace_back() : merged[place->second]) = std::move(entry);
  }
  return merged;
}

class Config {
 public:
  static constexpr auto arguments = "[SECTION.KEY[=VALUE]...]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples =
      "perfhost config report.children=false\n"
      "perfhost config --list";

  void declare(Options& options) {
    options.flag("list,l", lists_, "Show every setting (default without arguments)");
    options.flag("user", user_, "Use only ~/.perfconfig (default for setting a value)");
    options.flag("system", system_, "Use only /etc/perfconfig");
    options.flag("show-origin", shows_origin_, "Start each line with its file and line number");
  }

  int run(const Invocation& invocation) const {
    if (user_ && system_) throw UsageError("--user and --system cannot be combined");
    if (lists_ && !invocation.arguments.empty()) throw UsageError("--list takes no argument");
    std::vector<Request> requests;
    std::ranges::transform(invocation.arguments, std::back_inserter(requests), Request::parse);
    set(requests);

    const auto entries = winners(load(invocation.host));
    if (requests.empty()) std::ranges::for_each(entries, [&](const Entry& each) { print(each); });
    for (const auto& request : requests) {
      const auto found = std::ranges::find(entries, request.name, &Entry::name);
      if (!request.value && found != entries.end()) print(*found);
    }
    return 0;
  }

 private:
  File chosen_file() const {
    if (system_) return File::system();
    const auto in_effect = perfconfig::files_in_effect();
    if (!user_ && !in_effect.empty() && in_effect.front().kind == File::Kind::named) {
      return in_effect.front();
    }
    auto file = File::user();
    if (file.path.empty()) throw Error("there is no user file, since HOME is not set");
    return file;
  }

  void set(const std::vector<Request>& requests) const {
    if (std::ranges::none_of(requests, [](const auto& each) { return each.value.has_value(); })) {
      return;
    }
    rewrite(chosen_file(), [&](std::string text) {
      for (const auto& [name, value] : requests) {
        if (value) text = with_value(std::move(text), name, *value);
      }
      return text;
    });
  }

  std::vector<Entry> load(const Host& host) const {
    const auto in_effect = perfconfig::files_in_effect();
    if (!user_ && !system_) return perfconfig::load(in_effect).entries;
    const auto file = chosen_file();
    auto contents = perfconfig::load({file});
    // The host has warned of the files that it read.
    if (std::ranges::count(in_effect, file.path, &File::path) == 0) {
      for (const auto& problem : contents.problems) host.warn(problem);
    }
    return std::move(contents.entries);
  }

  void print(const Entry& entry) const {
    write_stdout((shows_origin_ ? entry.origin + '\t' : "") + entry.name + '=' + entry.value +
                 '\n');
  }

  bool lists_ = false;
  bool user_ = false;
  bool system_ = false;
  bool shows_origin_ = false;
};

}  // namespace
}  // namespace perfhost::config

PERFHOST_PLUGIN(perfhost::command<perfhost::config::Config>(
    "config", "List, get and set the settings in perfconfig files"))
