#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>
#include <perfhost/table_builder.hpp>

namespace {

struct Plugins {
  static constexpr auto arguments = "list";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  perfhost::PrintSettings print;

  void declare(perfhost::Options& options) {
    options.value("format", print.format, "NAME", "The output format (default: text)");
  }

  int run(const perfhost::Invocation& invocation) const {
    const auto& words = invocation.arguments;
    if (!words.empty() && words.front() != "list") {
      throw perfhost::UsageError(perfhost::unknown_name_message("action", words.front(), {"list"}));
    }
    if (words.size() > 1) throw perfhost::UsageError("plugins list takes no argument");
    perfhost::Printer printer(invocation.host, print);
    auto table = describe(invocation.host.providers());
    printer.print(table.build());
    printer.finish();
    return 0;
  }

  static perfhost::TableBuilder describe(std::vector<perfhost_provider> providers) {
    std::ranges::stable_sort(providers, {}, [](const perfhost_provider& each) {
      return std::pair<std::string_view, std::string_view>(each.interface_id, each.name);
    });
    perfhost::TableBuilder table;
    auto& interfaces = table.add_column("interface", "Interface");
    auto& names = table.add_column("name", "Name");
    auto& paths = table.add_column("path", "File");
    auto& states = table.add_column("status", "Status");
    for (const auto& provider : providers) {
      interfaces.add_text(provider.interface_id);
      names.add_text(provider.name);
      paths.add_text(provider.path);
      states.add_text(provider.problem != nullptr ? provider.problem : "found");
    }
    return table;
  }
};

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Plugins>("plugins", "List the plugins that are found, and where"))
