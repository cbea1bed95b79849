#include "frontend/options/stack_options.hpp"

namespace perfhost::frontend {
namespace {

using capture::CallGraph;

// Removes "dwarf,512" or the like from the start of the list, and returns it.
std::string take_mode(std::string_view& list) {
  const auto take_word = [&] {
    const auto word = list.substr(0, list.find(','));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    return std::string(word);
  };
  const auto first = list.substr(0, list.find(','));
  if (first != "fp" && first != "dwarf" && first != "auto" && first != "lbr" && first != "no")
    return {};
  auto mode = take_word();
  const auto next = list.substr(0, list.find(','));
  if (!next.empty() && next.find_first_not_of("0123456789") == std::string_view::npos)
    mode.append(",").append(take_word());
  return mode;
}

}  // namespace

void StackOptions::declare(Options& options, const ChainWords& show) {
  options.flag(",g", is_wanted_, "Record call stacks, by frame pointers by default");
  options.custom(
      "call-graph", PERFHOST_VALUE_OPTIONAL, "MODE",
      std::string("Record call stacks: auto[,BYTES], fp[,FRAMES], dwarf[,BYTES] or lbr") +
          (show ? ".\nThe words of report's -g may follow" : ""),
      [this, show](const Options::Use& use) {
        auto words = use.value.value_or("");
        const auto mode = show ? take_mode(words) : std::string(words);
        if (show) show(words);
        // An error here names the option.
        if (show ? !mode.empty() : use.value.has_value()) CallGraph::parse(mode);
        is_wanted_ = !use.negated && mode != "no";
        mode_ = is_wanted_ ? mode : "";
      });
}

// The settings are read only when they are needed: a file shared with perf may name a mode that
// only perf has.
CallGraph StackOptions::resolve(const Host& host, std::string_view own_setting) const {
  if (!is_wanted_) return {};
  auto setting = host.setting(own_setting);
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

}  // namespace perfhost::frontend
