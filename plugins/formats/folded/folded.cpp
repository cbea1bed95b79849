// A line for each distinct stack, as flame graph tools read them: "thread;outer;inner COUNT".
#include <algorithm>

#include "samples/call_tree.hpp"
#include "samples/functions.hpp"
#include "samples/stack_sums.hpp"
#include "samples/string_table.hpp"
#include "samples/text_writer.hpp"

namespace perfhost::samples {
namespace {

std::string without_separators(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, ';', ':');
  return text;
}

class FoldedFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_ANY_ORDER;

  explicit FoldedFormat(const Output& output) : output_(output) {}

  void begin(const Profile& profile) { profile_ = *profile.get(); }
  void write(const Samples& samples) { sums_.add(samples); }

  void end() {
    const Profile profile(&profile_);
    auto sums = sums_.take();
    keep_first_event(sums, profile, output_.host());

    Functions functions(profile);
    Memo function_names;
    CallTree tree(profile, [&](std::uint32_t location) {
      const std::uint32_t function = functions.at(location);
      return function_names.get(
          function, [&] { return names_.id(without_separators(functions[function].name)); });
    });
    Memo thread_names;
    std::vector<Line> lines;
    lines.reserve(sums.size());
    for (const auto& sum : sums) {
      const std::uint32_t thread = thread_names.get(sum.thread, [&] {
        auto name = without_separators(profile.thread(sum.thread).name);
        std::ranges::replace(name, ' ', '_');
        return names_.id(name);
      });
      lines.push_back({0, thread, tree.add(sum.stack, sum.location), sum.weight.period});
    }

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

  void print(const std::vector<Line>& lines, CallTree& tree) const {
    TextWriter out(output_);
    std::uint64_t period = 0;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
      period += line->period;
      if (line + 1 != lines.end() && line[1].order == line->order) continue;
      out(names_[line->thread]);
      for (const std::uint32_t name : tree.path(line->node)) out(';', names_[name]);
      out(' ', std::exchange(period, 0), '\n');
    }
    out.flush();
  }

  Output output_;
  perfhost_profile profile_{};
  StackSums sums_;
  StringTable names_;
};

}  // namespace
}  // namespace perfhost::samples

PERFHOST_PLUGIN(perfhost::format<perfhost::samples::FoldedFormat>(
    "folded", "A line for each stack, for flame graph tools", ".folded,.collapsed"))
