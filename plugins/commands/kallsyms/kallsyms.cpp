#include <fmt/format.h>

#include <algorithm>
#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "os/file_descriptor.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"
#include "system/machine.hpp"

namespace perfhost {
namespace {

struct KernelSymbol {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string_view name;
  std::string_view module;  // With its brackets, or empty.
};

// By address. The list has no sizes, so a symbol ends at the next, or else with its page.
std::vector<KernelSymbol> kernel_symbols_in(std::string_view list) {
  std::vector<KernelSymbol> symbols;
  for (TextScanner lines(list); !lines.done();) {
    TextScanner line(lines.line());
    const std::uint64_t start = line.number(16);
    line.word();
    const auto name = line.word();
    symbols.push_back({start, 0, name, line.word()});
  }
  std::ranges::stable_sort(symbols, {}, &KernelSymbol::start);
  for (auto& symbol : symbols) {
    constexpr std::uint64_t page = 4096;
    const auto next = std::ranges::upper_bound(symbols, symbol.start, {}, &KernelSymbol::start);
    const bool is_followed = next != symbols.end() && next->module == symbol.module;
    symbol.end = is_followed ? next->start : (symbol.start / page + 1) * page;
    if (next != symbols.end()) symbol.end = std::min(symbol.end, next->start);
  }
  return symbols;
}

std::string perfs_line(const KernelSymbol& symbol) {
  const bool is_core = symbol.module.empty();
  return fmt::format("{0}: {1} {2} {3:#x}-{4:#x} ({3:#x}-{4:#x})\n", symbol.name,
                     is_core ? "[kernel]" : symbol.module,
                     is_core ? "[kernel.kallsyms]" : symbol.module, symbol.start, symbol.end);
}

TableBuilder table_of(const std::vector<KernelSymbol>& symbols) {
  TableBuilder table;
  auto& names = table.add_column("symbol", "Symbol");
  auto& modules = table.add_column("module", "Module");
  auto& starts = table.add_column("start", "Start");
  auto& sizes = table.add_column("size", "Size", PERFHOST_COLUMN_UNSIGNED);
  for (const auto& symbol : symbols) {
    names.add_text(symbol.name);
    modules.add_text(symbol.module.empty() ? "[kernel]" : symbol.module);
    starts.add_text(fmt::format("{:#x}", symbol.start));
    sizes.add_integer(symbol.end - symbol.start);
  }
  return table;
}

class KallsymsCommand {
 public:
  static constexpr auto arguments = "SYMBOL...";
  static constexpr auto examples = "perfhost kallsyms schedule vfs_read";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options) {
    options.value("format", format_, "FORMAT",
                  "Print a table, as text, csv or json (default: perf's lines)");
  }

  int run(const Invocation& invocation) const {
    if (invocation.arguments.empty()) throw UsageError("name a symbol, as in 'kallsyms schedule'");
    const auto path = kernel::Machine::from_environment().kallsyms_path();
    const auto list = kernel::read_file(path).value_or("");
    const auto symbols = kernel_symbols_in(list);
    if (symbols.empty()) throw Error("cannot read " + path);
    if (symbols.back().start == 0)
      throw Error("the kernel hides its addresses: use sudo, or lower kernel.kptr_restrict");

    std::vector<KernelSymbol> found;
    for (const auto& name : invocation.arguments) {
      const auto earlier = found.size();
      std::ranges::copy_if(symbols, std::back_inserter(found),
                           [&](const KernelSymbol& each) { return each.name == name; });
      if (format_) {
        if (found.size() == earlier) invocation.host.warn(name + ": not found");
        continue;
      }
      if (found.size() == earlier) write_stdout(printable(name) + ": not found\n");
      for (const auto& each : std::span(found).subspan(earlier))
        write_stdout(printable_lines(perfs_line(each)));
    }
    if (!format_) return 0;
    Printer printer(invocation.host, {.format = *format_});
    printer.print(table_of(found).build());
    printer.finish();
    return 0;
  }

 private:
  std::optional<std::string> format_;
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::KallsymsCommand>(
    "kallsyms", "Show where symbols are in the running kernel and its modules"))
