#include "boxes.hpp"

#include <algorithm>

#include "support/languages.hpp"
#include "support/samples/function_kind.hpp"
#include "support/samples/named_stacks.hpp"
#include "support/samples/string_table.hpp"
#include "support/samples/threads.hpp"

namespace perfhost::svg {
namespace {

constexpr std::uint64_t narrowest_fraction = 10'000;

struct Leaf {
  std::uint32_t thread;  // Its name.
  std::uint32_t node;
  Weight weight;
};

// A box whose right edge is not yet known.
struct OpenBox {
  std::uint32_t label;
  Weight before;
};

std::string_view colour_of(const samples::Function& function) {
  const auto language = language_of(function.file.path);
  return language ? name_of(*language) : samples::kind_of(function);
}

}  // namespace

std::vector<Box> make_boxes(const Profile& profile, const std::vector<StackSum>& sums,
                            samples::Functions::Lines lines) {
  samples::Functions functions(profile, lines);
  samples::NamedStacks tree(profile,
                            [&](std::uint32_t location) { return functions.at(location); });
  samples::StringTable threads;
  std::vector<Leaf> leaves;
  Weight whole;
  for (const auto& sum : sums) {
    leaves.push_back({threads.id(profile.thread(sum.thread()).name),
                      tree.add(sum.stack, sum.location), sum.weight});
    whole += sum.weight;
  }
  using Threads = samples::Functions::Threads;
  const bool shows_threads = samples::have_threads(sums, profile);
  functions.name_files(shows_threads ? Threads::shown : Threads::merged);
  std::vector<std::string> names(functions.all().size());
  std::ranges::transform(functions.all(), names.begin(), &samples::Function::name);
  const auto positions = tree.preorder(samples::alphabetical_ranks(names));
  const auto thread_ranks = samples::alphabetical_ranks(threads.all());
  std::ranges::sort(leaves, {}, [&](const Leaf& leaf) {
    return pack(thread_ranks[leaf.thread], positions[leaf.node]);
  });

  // A sweep from left to right: a box ends at the first stack that does not pass through it.
  std::vector<Box> boxes;
  std::vector<OpenBox> open;
  Weight passed;
  const auto close_above = [&](std::size_t kept) {
    for (; open.size() > kept; open.pop_back()) {
      const auto [label, before] = open.back();
      const Weight weight{passed.period - before.period, passed.samples - before.samples};
      if (weight.period == 0 || weight.period < whole.period / narrowest_fraction) continue;
      const bool is_thread = open.size() == 1;
      if (is_thread && !shows_threads) continue;
      boxes.push_back({is_thread ? threads[label] : names[label],
                       is_thread ? "thread" : colour_of(functions[label]),
                       open.size() - (shows_threads ? 0 : 1), before.period, weight,
                       is_thread ? "" : functions[label].source});
    }
  };
  for (const auto& leaf : leaves) {
    if (open.empty() || open.front().label != leaf.thread) {
      close_above(0);
      open.push_back({leaf.thread, passed});
    }
    const auto path = tree.path(leaf.node);
    auto [next, parted] =
        std::mismatch(path.begin(), path.end(), open.begin() + 1, open.end(),
                      [](std::uint32_t label, const OpenBox& box) { return label == box.label; });
    close_above(static_cast<std::size_t>(parted - open.begin()));
    for (; next != path.end(); ++next) open.push_back({*next, passed});
    passed += leaf.weight;
  }
  close_above(0);
  boxes.push_back({"all", "thread", 0, 0, whole});
  return boxes;
}

}  // namespace perfhost::svg
