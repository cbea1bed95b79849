#include "stack_options.hpp"

namespace perfhost {

using capture::CallGraph;

void StackOptions::declare(Options& options) {
  options.flag(",g", is_wanted_, "Record call stacks, by frame pointers by default");
  options.custom("call-graph", PERFHOST_VALUE_OPTIONAL, "MODE",
                 "Record call stacks: auto[,BYTES], fp[,FRAMES] or dwarf[,BYTES]",
                 [this](const Options::Use& use) {
                   is_wanted_ = !use.negated && use.value != "no";
                   if (use.value) CallGraph::parse(*use.value);  // An error names the option.
                   mode_ = is_wanted_ ? use.value.value_or("") : "";
                 });
}

// The settings are read only when they are needed: a file shared with perf may name a mode that
// only perf has.
CallGraph StackOptions::resolve(const Host& host) const {
  if (!is_wanted_) return {};
  auto setting = host.setting("record.call-graph");
  if (!setting) setting = host.setting("call-graph.record-mode");
  const bool follows_setting = mode_.empty() && setting;
  const std::string_view mode = follows_setting ? setting->value : mode_;
  const auto graph = follows_setting ? setting->parse(CallGraph::parse)
                                     : CallGraph::parse(mode.empty() ? "fp" : mode);
  const auto size = host.setting("call-graph.dump-size");
  if (!size || !graph.copies_stack() || split_list(mode).size() > 1) return graph;
  return size->parse([&](std::string_view bytes) {
    return CallGraph::parse(split_list(mode).front() + "," + std::string(bytes));
  });
}

}  // namespace perfhost
