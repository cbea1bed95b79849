// A line for each distinct stack, as flame graph tools read them: "thread;outer;inner COUNT".
#include <fmt/format.h>

#include <algorithm>
#include <perfhost/threads.hpp>
#include <ranges>

#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/line_option.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/threads.hpp"
#include "support/stack_sums.hpp"

namespace perfhost::samples {
namespace {

std::string without_separators(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, ';', ':');
  return text;
}

class FoldedWriter {
 public:
  FoldedWriter(const Output& output, const Profile& profile) : output_(output), profile_(profile) {}

  void write(const Samples& samples) { sums_.add(samples); }

  void end() {
    auto sums = sums_.take();
    keep_first_event(sums, profile_, output_.host());

    shows_threads_ = have_threads(sums, profile_);

    Functions functions(profile_, lines_wanted(output_.host()));
    NamedStacks tree(profile_, [&](std::uint32_t location) { return functions.at(location); });
    Memo thread_names;
    std::vector<Line> lines;
    lines.reserve(sums.size());
    for (const auto& sum : sums) {
      const std::uint32_t thread = thread_names.get(sum.thread(), [&] {
        auto name = without_separators(profile_.thread(sum.thread()).name);
        std::ranges::replace(name, ' ', '_');
        return names_.id(name);
      });
      lines.push_back({0, thread, tree.add(sum.stack, sum.location), sum.weight.period});
    }

    functions.name_files(shows_threads_ ? Functions::Threads::shown : Functions::Threads::merged);
    std::vector<std::uint32_t> names;
    for (const auto& each : functions.all())
      names.push_back(names_.id(without_separators(each.name)));
    const auto nodes = tree.relabel([&](std::uint32_t function) { return names[function]; });
    for (auto& line : lines) line.node = nodes[line.node];

    const auto ranks = alphabetical_ranks(names_.all());
    const auto positions = tree.preorder(ranks);
    for (auto& line : lines) line.order = pack(ranks[line.thread], positions[line.node]);
    std::ranges::sort(lines, {}, &Line::order);
    print(lines, tree);
  }

 private:
  struct Line {
    std::uint64_t order;
    std::uint32_t thread;
    std::uint32_t node;
    std::uint64_t period;
  };

  void print(const std::vector<Line>& all, const NamedStacks& tree) const {
    std::vector<Line> lines;
    for (const auto& line : all) {
      if (lines.empty() || lines.back().order != line.order) {
        lines.push_back(line);
      } else {
        lines.back().period += line.period;
      }
    }
    constexpr std::size_t lines_a_part = 64;
    Threads(output_.host())
        .make_in_order<std::string>(
            (lines.size() + lines_a_part - 1) / lines_a_part,
            [&](std::size_t part, std::string& text) {
              text.clear();
              std::vector<std::uint32_t> path;
              for (const auto& line :
                   lines | std::views::drop(part * lines_a_part) | std::views::take(lines_a_part)) {
                for (auto node = line.node; node != CallTree::root; node = tree[node].caller)
                  path.push_back(tree[node].label);
                if (shows_threads_) path.push_back(line.thread);
                for (; !path.empty(); path.pop_back())
                  text.append(names_[path.back()]).push_back(path.size() > 1 ? ';' : ' ');
                text.append(fmt::format_int(line.period).c_str()).push_back('\n');
              }
            },
            [this](const std::string& text) { output_.write(text); });
  }

  Output output_;
  Profile profile_;
  StackSums sums_;
  StringTable names_;
  bool shows_threads_ = true;
};

using FoldedFormat = OneRecording<FoldedWriter, PERFHOST_FORMAT_SUMS>;

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(perfhost::samples::line_option,
                perfhost::format<perfhost::samples::FoldedFormat>(
                    "folded", "A line for each stack, for flame graph tools", ".folded,.collapsed"))
