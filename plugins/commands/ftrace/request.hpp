#pragma once

#include <chrono>
#include <perfhost/options.hpp>

#include "engine/capture/open/target.hpp"

namespace perfhost::ftrace {

using Patterns = std::vector<std::string>;

// What to trace, and how the kernel is to write it.
struct Request {
  enum class Tracer : bool { function, function_graph };

  struct FunctionOptions {
    bool with_stacks = false;
    bool with_interrupt_state = false;
  };

  struct GraphOptions {
    bool with_sleep = true;
    bool with_interrupts = true;
    bool is_verbose = false;
    bool names_returns = false;
    unsigned least_microseconds = 0;
    unsigned depth = 0;  // 0 for any.
  };

  Tracer tracer = Tracer::function_graph;
  capture::TargetRequest target;
  bool inherits = true;
  Patterns functions;
  Patterns hidden_functions;
  Patterns graph_roots;
  Patterns hidden_graph_roots;
  FunctionOptions function_options;
  GraphOptions graph_options;
  std::optional<std::uint64_t> buffer_bytes;  // For each CPU.
  std::chrono::milliseconds delay{};

  std::string tracer_name() const {
    return tracer == Tracer::function ? "function" : "function_graph";
  }

  void declare_common(Options& options, const std::string& help_of_functions);
  void declare_filters(Options& options);
  // These two throw UsageError.
  void parse_function_options(std::string_view list);
  void parse_graph_options(std::string_view list);
};

}  // namespace perfhost::ftrace
