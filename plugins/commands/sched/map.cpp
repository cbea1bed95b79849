#include "map.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "support/text_scanner.hpp"
#include "text.hpp"

namespace perfhost::sched {
namespace {

constexpr std::string_view task_color = "\033[34m";
constexpr std::string_view cpu_color = "\033[41m";

class Map {
 public:
  Map(const Events& events, const MapSettings& settings) : events_(events), settings_(settings) {}

  void add(const SchedEvent& event) {
    if (event.kind != Kind::context_switch || !settings_.cpus.admits(event.cpu)) return;
    const auto& task = event.subject;
    const bool is_new_cpu = std::exchange(on_cpu(event.cpu), &task) == nullptr;
    if (settings_.compact && is_new_cpu) columns_.push_back(event.cpu);
    for (; !settings_.compact && known_cpus_ < events_.cpu_count(); ++known_cpus_) {
      if (settings_.cpus.admits(known_cpus_)) columns_.push_back(known_cpus_);
    }
    auto& label = slot(labels_, task.index);
    const bool is_chosen = settings_.admits(task);
    if (label.letters.empty() && task.is_idle()) label.letters = ". ";
    if (label.letters.empty() && is_chosen) label.letters = next_letters();
    if (!is_chosen && !settings_.admits(event.current)) return;

    text_.add("  ");
    for (const std::int32_t cpu : columns_) add_cell(cpu, cpu == event.cpu);
    text_.add("  ");
    text_.add_seconds(event.time, 12);
    text_.add(" secs ");
    if (is_chosen && label.explained_name != task.name) {
      label.explained_name = task.name;
      add_marked(fmt::format("{} => {}:{}", label.letters, task.name, task.tid), color_of(task));
    }
    if (settings_.compact && is_new_cpu) text_.add(" (CPU {})", event.cpu);
    text_.end_line();
  }

  void finish() { text_.flush(); }

 private:
  struct Label {
    std::string letters;
    std::string explained_name;
  };

  const Task*& on_cpu(std::int32_t cpu) { return slot(on_cpu_, static_cast<std::size_t>(cpu)); }

  // A0 to Z0, then A1. After Z9 they start again.
  std::string next_letters() {
    const int number = labelled_++ % (26 * 10);
    return {static_cast<char>('A' + number % 26), static_cast<char>('0' + number / 26)};
  }

  std::string_view color_of(const Task& task) const {
    return settings_.marked_tasks.contains(task.tid) ? task_color : "";
  }

  void add_marked(std::string_view text, std::string_view color) {
    if (color.empty() || !has_colors_) return text_.add(text);
    text_.add("{}{}\033[m", color, text);
  }

  void add_cell(std::int32_t cpu, bool switches) {
    add_marked(switches ? "*" : " ",
               switches && settings_.marked_cpus.contains(cpu) ? cpu_color : "");
    const auto* task = on_cpu(cpu);
    if (task == nullptr) return text_.add("   ");
    // As in perf, a dash stands for a task that was not asked for, and for the switch to idle.
    const auto& letters = labels_[task->index].letters;
    add_marked(letters.empty() || (switches && !settings_.admits(*task)) ? "- " : letters,
               color_of(*task));
    text_.add(" ");
  }

  const Events& events_;
  const MapSettings& settings_;
  bool has_colors_ = isatty(STDOUT_FILENO) != 0;
  std::vector<std::int32_t> columns_;
  std::int32_t known_cpus_ = 0;
  std::vector<const Task*> on_cpu_;
  std::vector<Label> labels_;  // By task.
  int labelled_ = 0;
  Text text_;
};

}  // namespace

// A name may have blanks.
void MapSettings::add_names(std::string_view list) {
  for (TextScanner items(list); !items.done();) {
    if (const auto name = items.until(','); !name.empty()) names.emplace_back(name);
  }
  if (names.empty()) throw Error("expected the name of a task");
}

bool MapSettings::admits(const Task& task) const {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& name) {
           return matches_parts ? task.name.find(name) != std::string::npos : task.name == name;
         });
}

void print_map(Events& events, const MapSettings& settings) {
  Map map(events, settings);
  events.read([&](const SchedEvent& event) { map.add(event); });
  map.finish();
}

}  // namespace perfhost::sched
