#include "request.hpp"

#include <perfhost/suggest.hpp>

#include "frontend/options/target_options.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"
#include "support/units.hpp"

namespace perfhost::ftrace {
namespace {

// To the kernel, "NAME:traceoff" and the like are commands, which outlast a filter.
bool is_pattern(std::string_view text) {
  TextScanner parts(text);
  parts.until(':');
  return is_printable_text(text) && !text.starts_with('!') &&
         (text.find(':') == std::string_view::npos || parts.until(':') == "mod");
}

void declare_patterns(Options& options, std::string_view names, Patterns& patterns,
                      std::string help) {
  options.on_value(names, "FUNCTION[,...]", std::move(help), [&patterns](std::string_view list) {
    const auto items = split_list(list);
    if (items.empty()) throw UsageError("expected a function");
    for (const auto& item : items) {
      if (!is_pattern(item))
        throw UsageError("expected a name, a glob or GLOB:mod:MODULE, not '" + item + "'");
      patterns.push_back(item);
    }
  });
}

struct Term {
  std::string name;
  std::optional<std::string> value;

  bool is_on() const { return !value || parse_truth(*value); }
  unsigned number() const { return parse_number<unsigned>(value.value_or("")); }
};

// "depth=5,noirqs"
std::vector<Term> terms_in(std::string_view list) {
  std::vector<Term> terms;
  for (const auto& item : split_list(list)) {
    const auto equals = item.find('=');
    terms.push_back({item.substr(0, equals)});
    if (equals != std::string::npos) terms.back().value = item.substr(equals + 1);
  }
  return terms;
}

}  // namespace

void Request::declare_common(Options& options, const std::string& help_of_functions) {
  declare_patterns(options, "trace-funcs,T", functions, help_of_functions);
  Options targets;
  frontend::declare_target(targets, target, "Trace");
  options.include(std::move(targets));  // Where -t is the tracer, --tid has no letter.
  options.flag("inherit", inherits, "Follow new threads and children (default)");
  options.on_value("buffer-size,m", "SIZE", "Each CPU's buffer, such as 8M",
                   [this](std::string_view text) {
                     buffer_bytes = parse_size(text);
                     if (*buffer_bytes < 1024) throw UsageError("expected at least 1K");
                   });
  options.on_value("delay,D", "MS", "Start so long after the command does",
                   [this](std::string_view text) {
                     delay = std::chrono::milliseconds(parse_number<unsigned>(text));
                   });
}

void Request::declare_filters(Options& options) {
  declare_patterns(options, "notrace-funcs,N", hidden_functions, "Leave out these functions");
  declare_patterns(options, "graph-funcs,G", graph_roots,
                   "Trace only these functions and all that they call, as in '-G vfs_read'");
  declare_patterns(options, "nograph-funcs,g", hidden_graph_roots,
                   "Leave out these functions and all that they call");
}

void Request::parse_function_options(std::string_view list) {
  for (const auto& term : terms_in(list)) {
    if (term.name == "call-graph") {
      function_options.with_stacks = term.is_on();
    } else if (term.name == "irq-info") {
      function_options.with_interrupt_state = term.is_on();
    } else {
      throw UsageError(unknown_name_message("option", term.name, {"call-graph", "irq-info"}));
    }
  }
}

void Request::parse_graph_options(std::string_view list) {
  for (const auto& term : terms_in(list)) {
    if (term.name == "nosleep-time") {
      graph_options.with_sleep = !term.is_on();
    } else if (term.name == "noirqs") {
      graph_options.with_interrupts = !term.is_on();
    } else if (term.name == "verbose") {
      graph_options.is_verbose = term.is_on();
    } else if (term.name == "tail") {
      graph_options.names_returns = term.is_on();
    } else if (term.name == "thresh") {
      graph_options.least_microseconds = term.number();
    } else if (term.name == "depth") {
      graph_options.depth = term.number();
    } else {
      throw UsageError(unknown_name_message(
          "option", term.name, {"nosleep-time", "noirqs", "verbose", "tail", "thresh", "depth"}));
    }
  }
}

}  // namespace perfhost::ftrace
