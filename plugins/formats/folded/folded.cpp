// A line for each distinct stack, as flame graph tools read them: "thread;outer;inner COUNT".
#include <algorithm>

#include "support/samples/events.hpp"
#include "support/samples/functions.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/one_recording.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/text_writer.hpp"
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

    Functions functions(profile_);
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

  void print(const std::vector<Line>& lines, NamedStacks& tree) const {
    TextWriter out(output_);
    std::uint64_t period = 0;
    // Neighbours share most of their frames, so the text of the last stack is kept.
    std::string text;
    std::vector<std::uint32_t> shown;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      period += line->period;
      if (line + 1 != lines.end() && line[1].order == line->order) continue;
      const auto path = tree.path(line->node);
      const auto [stale, fresh] = std::ranges::mismatch(shown, path);
      for (const std::uint32_t name : std::span(stale, shown.end())) {
        text.resize(text.size() - names_[name].size() - 1);
      }
      for (const std::uint32_t name : std::span(fresh, path.end())) (text += ';') += names_[name];
      shown.assign(path.begin(), path.end());
      if (shows_threads_) out(names_[line->thread]);
      out(std::string_view(text).substr(shows_threads_ ? 0 : 1), ' ', std::exchange(period, 0),
          '\n');
    }
    out.flush();
  }

  Output output_;
  Profile profile_;
  StackSums sums_;
  StringTable names_;
  bool shows_threads_ = true;
};

using FoldedFormat = OneRecording<FoldedWriter, PERFHOST_FORMAT_ANY_ORDER>;

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(perfhost::format<perfhost::samples::FoldedFormat>(
    "folded", "A line for each stack, for flame graph tools", ".folded,.collapsed"))
