#include "frontend/options/drain_options.hpp"

#include <algorithm>
#include <perfhost/suggest.hpp>

#include "engine/events/syntax.hpp"
#include "support/units.hpp"

namespace perfhost::frontend {
namespace {

void parse_synthesized(std::string_view list, capture::Synthesis& synthesis) {
  const std::vector<std::string> known = {"no", "all", "task", "mmap", "cgroup"};
  const auto words = split_list(events::lower_case(list));
  if (words.empty()) throw Error("expected no, all, task, mmap or cgroup");
  for (const auto& word : words) {
    if (std::ranges::count(known, word) == 0)
      throw Error(unknown_name_message("kind", word, known));
  }
  const auto has = [&](std::string_view kind) {
    return std::ranges::count(words, kind) + std::ranges::count(words, "all") != 0;
  };
  synthesis.mappings = has("mmap");
  synthesis.tasks = has("task") || synthesis.mappings;
  synthesis.cgroups = has("cgroup");
}

void declare_draining(Options& options, capture::Draining& draining) {
  using Unit = capture::Draining::Unit;
  options.custom("threads", PERFHOST_VALUE_ATTACHED, "SPEC",
                 "Drain side by side the buffers of each cpu (default), core,\npackage or numa "
                 "node. 0-3/0:4-7/4 drains 0-3 on CPU 0, and\n4-7 on CPU 4",
                 [&draining](const Options::Use& use) {
                   draining.parse_threads(events::lower_case(use.value.value_or("cpu")));
                   if (use.negated) draining.group = Unit::none;
                 });
  options.on_value("affinity", "WHERE", "Drain each buffer from its own 'cpu' or 'node'",
                   [&draining](std::string_view text) {
                     const auto word = events::lower_case(text);
                     if (word != "cpu" && word != "node") throw Error("expected cpu or node");
                     draining.affinity = word == "cpu" ? Unit::cpu : Unit::node;
                   });
  options.flag("no-buffering", draining.wakes_for_each_sample, "Write each sample as it comes");
  options.on_value(
      "mmap-flush", "SIZE", "Write only once a buffer holds this much, or is a quarter full",
      [&draining](std::string_view text) { draining.least_bytes = parse_size(text, 1); });
}

}  // namespace

void declare_map_timeout(Options& options, capture::Synthesis& synthesis) {
  options.on_value("proc-map-timeout", "MS",
                   "Read a running process's mappings for at most this long\n(default: no limit)",
                   [&synthesis](std::string_view text) {
                     synthesis.map_timeout =
                         std::chrono::milliseconds(parse_number<std::uint32_t>(text));
                   });
}

void declare_capture(Options& options, capture::SamplingRequest& sampling) {
  auto& synthesis = sampling.synthesis;
  declare_map_timeout(options, synthesis);
  options.on_value(
      "realtime,r", "PRIORITY", "Drain the buffers at this SCHED_FIFO priority, 1 to 99",
      [&sampling](std::string_view text) {
        const int priority = sampling.draining.realtime_priority = parse_number<int>(text);
        if (priority < 0 || priority > 99) throw Error("expected from 1 to 99");
      });
  options.custom("no-bpf-event", PERFHOST_VALUE_NONE, "",
                 "Leave out the names of the BPF programs that are loaded already",
                 [&synthesis](const Options::Use& use) { synthesis.bpf_programs = use.negated; });
  options.on_value("num-thread-synthesize", "N",
                   "Read the running processes on N threads (default: 1)",
                   [&synthesis](std::string_view text) {
                     // perf takes the largest number for "as many as help".
                     synthesis.threads = std::min(parse_number<std::uint32_t>(text), 64U);
                     if (synthesis.threads == 0) throw Error("expected at least 1");
                   });
}

void declare_recorder(Options& options, capture::SamplingRequest& sampling) {
  declare_capture(options, sampling);
  declare_draining(options, sampling.draining);
  options.on_value(
      "synth", "KIND[,...]",
      "What to record of things that exist already: all (default),\nno, task, mmap or "
      "cgroup",
      [&sampling](std::string_view list) { parse_synthesized(list, sampling.synthesis); });
  options.flag("tail-synthesize", sampling.synthesis.repeats_at_end,
               "Record the running processes again at the end of each file");
}

}  // namespace perfhost::frontend
