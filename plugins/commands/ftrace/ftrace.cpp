#include <perfhost/printer.hpp>
#include <perfhost/suggest.hpp>

#include "engine/probes/name_filter.hpp"
#include "function_times.hpp"
#include "histogram.hpp"
#include "os/file_descriptor.hpp"
#include "session.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::ftrace {
namespace {

using Tracer = Request::Tracer;

Tracer parse_tracer(std::string_view name) {
  if (name == "function") return Tracer::function;
  if (name == "function_graph") return Tracer::function_graph;
  throw UsageError(unknown_name_message("tracer", name, {"function", "function_graph"}));
}

void list_functions(const std::string& filter) {
  const auto accepts = probes::parse_name_filter(filter.empty() ? "*" : filter);
  const auto path = find_tracefs("function") + "/available_filter_functions";
  const auto list = kernel::read_file(path);
  if (!list) throw Error("cannot read " + path);
  for (TextScanner lines(*list); !lines.done();) {
    const auto line = lines.line();  // A module's function has "[MODULE]" after it.
    const std::string name(TextScanner(line).word());
    if (!name.starts_with("__ftrace_invalid_address") && accepts(name))
      write_stdout(printable(line) + "\n");
  }
}

class TraceCommand {
 public:
  static constexpr auto arguments = "[trace|latency|profile] [COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost ftrace -G vfs_read cat /etc/hostname\nperfhost ftrace -F 'vfs_*'";

  void declare(Options& options) {
    const auto choose = [this](std::string_view name) { tracer_ = parse_tracer(name); };
    options.on_value("tracer,t", "NAME",
                     "function_graph (default), or function (default with -T or -N alone)", choose);
    options.on_setting("ftrace.tracer",
                       [this](std::string_view name) { request_.tracer = parse_tracer(name); });
    request_.declare_common(options, "Trace only these functions. Globs work, and GLOB:mod:MODULE");
    request_.declare_filters(options);
    options.custom("funcs,F", PERFHOST_VALUE_OPTIONAL, "FILTER",
                   "List the functions that can be traced: globs, with &, | and !",
                   [this](const Options::Use& use) { listed_ = use.value.value_or(""); });
    options.on_value("func-opts", "LIST",
                     "For the tracer function: call-graph adds stacks, and irq-info adds flags",
                     [this](std::string_view list) {
                       request_.parse_function_options(list);
                       needs_function_ = true;
                     });
    options.on_value("graph-opts", "LIST",
                     "For the tracer function_graph: depth=N, thresh=MICROSECONDS, noirqs,\n"
                     "nosleep-time, tail (names on closing braces), verbose (tasks and times)",
                     [this](std::string_view list) {
                       request_.parse_graph_options(list);
                       needs_graph_ = true;
                     });
  }

  int run(const Invocation& invocation) {
    if (listed_) {
      if (!invocation.arguments.empty()) throw UsageError("-F takes one filter, and no command");
      list_functions(*listed_);
      return 0;
    }
    request_.tracer = choose_tracer();
    return trace(invocation, request_, [](std::string_view lines) {
      write_stdout(printable_lines(lines));
      flush_stdout();
    });
  }

 private:
  Tracer choose_tracer() const {
    const bool needs_graph =
        needs_graph_ || !request_.graph_roots.empty() || !request_.hidden_graph_roots.empty();
    if (needs_graph && (needs_function_ || tracer_ == Tracer::function))
      throw UsageError("-G, -g and --graph-opts are for the tracer function_graph");
    if (needs_function_ && tracer_ == Tracer::function_graph)
      throw UsageError("--func-opts is for the tracer function");
    if (needs_graph) return Tracer::function_graph;
    const bool suggests_function =
        needs_function_ || !request_.functions.empty() || !request_.hidden_functions.empty();
    return tracer_.value_or(suggests_function ? Tracer::function : request_.tracer);
  }

  Request request_;
  std::optional<Tracer> tracer_;
  std::optional<std::string> listed_;
  bool needs_function_ = false;
  bool needs_graph_ = false;
};

struct TraceAction : TraceCommand {
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
};

// What the two commands that sum up calls share.
class TimingCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";

 protected:
  void declare_format(Options& options) {
    options.value("format", format_, "FORMAT",
                  "Print a table in nanoseconds, as text, csv or json (default: perf's layout)");
  }

  // `choice` is whatever `sums` needs to be told for its output.
  int time_calls(const Invocation& invocation, auto& sums, auto add, auto... choice) const {
    std::optional<Printer> printer;  // A wrong format must not waste a trace.
    if (format_) printer.emplace(invocation.host, PrintSettings{.format = *format_});
    const int status = trace(invocation, request_, [&](std::string_view text) {
      for (TextScanner lines(text); !lines.done();) {
        if (const auto call = parse_timed_call(lines.line())) add(*call);
      }
    });
    if (printer) {
      printer->print(sums.table(choice...).build());
      printer->finish();
    } else {
      write_stdout(sums.perfs_text(choice...));
    }
    return status;
  }

  Request request_;

 private:
  std::optional<std::string> format_;
};

class LatencyCommand : public TimingCommand {
 public:
  static constexpr auto examples = "perfhost ftrace latency -T vfs_read ls";

  void declare(Options& options) {
    request_.declare_common(options, "The function to time");
    options.flag("use-nsec,n", in_nanoseconds_, "Start the rows at a nanosecond");
    declare_format(options);
  }

  int run(const Invocation& invocation) const {
    if (request_.functions.empty()) throw UsageError("name the function to time with -T");
    Histogram histogram(in_nanoseconds_);
    return time_calls(invocation, histogram,
                      [&](const TimedCall& call) { histogram.add(call.nanoseconds); });
  }

 private:
  bool in_nanoseconds_ = false;
};

class ProfileCommand : public TimingCommand {
 public:
  static constexpr auto examples = "perfhost ftrace profile -T 'vfs_*' ls";

  void declare(Options& options) {
    request_.declare_common(options, "Time only these functions. Globs work");
    request_.declare_filters(options);
    options.on_value("sort,s", "KEY", "total (default), avg, max, count or name",
                     [this](std::string_view word) { order_ = FunctionTimes::parse_order(word); });
    declare_format(options);
  }

  int run(const Invocation& invocation) {
    request_.graph_options.names_returns = true;
    FunctionTimes times;
    return time_calls(invocation, times, [&](const TimedCall& call) { times.add(call); }, order_);
  }

 private:
  FunctionTimes::Order order_ = FunctionTimes::Order::total;
};

}  // namespace
}  // namespace perfhost::ftrace

PERFHOST_PLUGIN(perfhost::command<perfhost::ftrace::TraceCommand>(
                    "ftrace", "Follow the calls between the kernel's own functions"),
                perfhost::command<perfhost::ftrace::TraceAction>(
                    "ftrace trace", "Show each call of a kernel function as it is made"),
                perfhost::command<perfhost::ftrace::LatencyCommand>(
                    "ftrace latency", "Show a histogram of how long a kernel function takes"),
                perfhost::command<perfhost::ftrace::ProfileCommand>(
                    "ftrace profile", "Count and time the calls of each kernel function"))
