#include "setup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

namespace perfhost::ftrace {
namespace {

using Scope = TraceBuffer::Scope;

void set_option(TraceBuffer& buffer, const std::string& name, bool is_on,
                Scope scope = Scope::buffer) {
  buffer.set("options/" + name, is_on ? "1" : "0", scope);
}

// In words of 32 bits, the highest first.
std::string cpu_mask(const std::vector<int>& cpus) {
  std::vector<std::uint32_t> words(static_cast<std::size_t>(std::ranges::max(cpus) / 32 + 1));
  for (const int cpu : cpus) words.rbegin()[cpu / 32] |= 1U << cpu % 32;
  return fmt::format("{:x}", fmt::join(words, ","));
}

void choose_tasks(TraceBuffer& buffer, const Request& request, const std::vector<int>& threads) {
  const auto machine = kernel::Machine::from_environment();
  const auto& cpus = request.target.cpus;
  if (!cpus.empty()) buffer.set("tracing_cpumask", cpu_mask(cpus));
  set_option(buffer, "function-fork", request.inherits);
  // In one write, since each is slow.
  buffer.fill("set_ftrace_pid",
              threads.empty() ? Patterns() : Patterns{fmt::to_string(fmt::join(threads, " "))});
  // Our reading of the trace would feed it.
  const bool hides_self =
      threads.empty() && buffer.has("set_ftrace_notrace_pid") && has_kernels_pids(machine);
  buffer.fill("set_ftrace_notrace_pid",
              hides_self ? Patterns{std::to_string(getpid())} : Patterns());
}

void set_up_graph(TraceBuffer& buffer, const Request& request) {
  const auto& options = request.graph_options;
  buffer.fill("set_graph_function", request.graph_roots, Scope::kernel);
  buffer.fill("set_graph_notrace", request.hidden_graph_roots, Scope::kernel);
  buffer.set("max_graph_depth", std::to_string(options.depth), Scope::kernel);
  buffer.set("tracing_thresh", std::to_string(options.least_microseconds), Scope::kernel);
  set_option(buffer, "latency-format", options.is_verbose);
  for (const auto& [name, is_on] : {std::pair("sleep-time", options.with_sleep),
                                    {"funcgraph-irqs", options.with_interrupts},
                                    {"funcgraph-proc", options.is_verbose},
                                    {"funcgraph-abstime", options.is_verbose},
                                    {"funcgraph-tail", options.names_returns},
                                    {"funcgraph-duration", true}})
    set_option(buffer, name, is_on, Scope::kernel);
}

}  // namespace

bool has_kernels_pids(const kernel::Machine& machine) {
  std::error_code absent;
  const auto own = std::filesystem::read_symlink(machine.proc_root + "/self/ns/pid", absent);
  return absent || own == "pid:[4026531836]";  // PROC_PID_INIT_INO
}

// The tracer follows its filters, so that it never runs without them, and so it goes before them.
void set_up(TraceBuffer& buffer, const Request& request, const std::vector<int>& threads) {
  buffer.set("tracing_on", "0");
  if (request.buffer_bytes)
    buffer.set("buffer_size_kb", std::to_string(*request.buffer_bytes / 1024));
  choose_tasks(buffer, request, threads);
  buffer.fill("set_ftrace_filter", request.functions);
  buffer.fill("set_ftrace_notrace", request.hidden_functions);
  for (const auto* layout : {"raw", "hex", "bin"}) set_option(buffer, layout, false);
  set_option(buffer, "context-info", true);
  if (request.tracer != Request::Tracer::function) {
    set_up_graph(buffer, request);
    buffer.set("current_tracer", request.tracer_name());
    return;
  }
  set_option(buffer, "irq-info", request.function_options.with_interrupt_state);
  buffer.set("current_tracer", request.tracer_name());
  // In an instance, Linux 5.10 heeds this only once the tracer is there.
  set_option(buffer, "func_stack_trace", request.function_options.with_stacks, Scope::kernel);
}

}  // namespace perfhost::ftrace
