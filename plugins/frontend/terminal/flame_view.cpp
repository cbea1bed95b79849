#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "engine/query/browsing/flame.hpp"
#include "frontend/terminal/profile_views.hpp"
#include "frontend/terminal/short_names.hpp"

namespace perfhost::terminal {
namespace {

using browsing::Flame;

Style style_of(const Flame::Frame& frame) {
  constexpr std::array by_file_kind = {Style::nameless, Style::program, Style::library,
                                       Style::kernel, Style::generated};
  constexpr std::array by_language = {Style::python, Style::java, Style::node};
  if (frame.language) return by_language.at(static_cast<std::size_t>(*frame.language));
  return frame.is_inlined ? Style::inlined : by_file_kind.at(frame.file_kind);
}

// The root is at the top, so that the graph scrolls as a list does.
class FlameView : public View {
 public:
  explicit FlameView(Browser& browser) : browser_(browser) {
    bind(
        {{{key::up}, "↑", "Select the frame above", [this] { go_up(); }},
         {{key::down}, "↓", "Select the widest frame below", [this] { go_down(); }},
         {{key::left}, "←", "Select the frame on the left", [this] { go_sideways(-1); }},
         {{key::right}, "→", "Select the frame on the right", [this] { go_sideways(1); }},
         {{key::page_down, ' '},
          "PgDn Space",
          "Go down to where the stack divides",
          [this] { go_to_fork(); }},
         {{key::home, key::page_up},
          "Home",
          "Select the root",
          [this] { selected_ = &flame_->root(); }},
         {{key::enter}, "Enter", "Give the frame the whole width", [this] { zoomed_ = selected_; }},
         {{key::escape}, "Esc", "Undo that, or the search, or go back", [this] { go_back(); }},
         {{'/'}, "/", "Mark the functions whose names have some text", [this] { ask_search(); }},
         {{'n'}, "n", "Select the next that is marked", [this] { go_to_match(); }},
         {{'I'}, "I", "Start from the sampled functions, or from the roots", [this] { invert(); }},
         {{'g'}, "g", "Go back to the table", [this] { close(); }}});
    auto actions = subject_bindings(browser, [this] { return flame_->subjects_of(*selected_); });
    std::erase_if(actions, [](const Binding& each) { return each.label == "t"; });  // None has one.
    bind(std::move(actions));
  }

  void load() override {
    auto fresh = std::make_unique<Flame>(browser_.scene(), is_inverted_);
    zoomed_ = flame_ ? &fresh->find_like(*zoomed_) : &fresh->root();
    selected_ = flame_ ? &fresh->find_like(*selected_) : &fresh->root();
    flame_ = std::move(fresh);
    count_matches();
    lay_out();
  }

  void draw(Terminal& terminal, Area area) override {
    width_ = area.width;
    lay_out();
    const int height = std::max(area.height - 2, 1);
    const auto depth = static_cast<int>(selected_->depth);
    const int ahead = std::min({height / 3, static_cast<int>(levels_.size()) - 1 - depth});
    first_ = std::clamp(std::min(first_, std::max(static_cast<int>(levels_.size()) - height, 0)),
                        std::max(depth + ahead + 1 - height, 0), depth);
    for (int row = 0; row < height && first_ + row < std::ssize(levels_); ++row)
      terminal.draw(area.row(row), level_line(*std::next(levels_.begin(), first_ + row)));
    if (area.height < 3) return;
    terminal.draw(area.row(area.height - 2), legend(std::ssize(levels_) - first_ - height));
    terminal.draw(area.row(area.height - 1), details());
  }

  std::vector<std::string_view> hints() const override {
    return {"↑↓←→", "select",   "Enter", "zoom",   "/", "search",
            "a",    "annotate", "I",     "invert", "g", "table"};
  }

 private:
  // A frame that has become too narrow to draw gives the selection to its caller.
  void lay_out() {
    levels_ = flame_->lay_out(*zoomed_, width_);
    while (selected_box() == nullptr) selected_ = selected_->parent;
  }

  const Flame::Box* selected_box() const {
    if (selected_->depth >= levels_.size()) return nullptr;
    const auto& level = levels_[selected_->depth];
    const auto found = std::ranges::find(level, selected_, &Flame::Box::frame);
    return found != level.end() ? &*found : nullptr;
  }

  bool is_match(const Flame::Frame& frame) const {
    return !search_.empty() && frame.parent != nullptr &&
           browsing::matches_search(frame.name, search_);
  }

  Line level_line(const std::vector<Flame::Box>& boxes) const {
    Line line;
    int column = 0;
    for (const auto& [frame, left, right] : boxes) {
      const int room = right - left - 1;
      const bool is_legible = room > 2 || width_of(frame->name) <= room;
      line.push_back({blanks(left - std::exchange(column, right))});
      line.push_back(
          {std::string("▏").append(fit(is_legible ? shortened(frame->name, room) : "", room)),
           frame == selected_ ? Style::selected
           : is_match(*frame) ? Style::match
                              : style_of(*frame),
           static_cast<std::uint8_t>(std::hash<std::string>()(frame->name) % shade_count)});
    }
    return line;
  }

  // Those that are drawn.
  std::map<std::string, Style> languages() const {
    std::map<std::string, Style> found;
    for (const auto& level : levels_) {
      for (const auto& box : level) {
        if (const auto language = box.frame->language)
          found.emplace(fmt::format(" {} ", name_of(*language)), style_of(*box.frame));
      }
    }
    return found;
  }

  Line legend(std::ptrdiff_t levels_below) const {
    Line line;
    for (const auto& [name, style] : {std::pair(" program ", Style::program),
                                      {" library ", Style::library},
                                      {" kernel ", Style::kernel},
                                      {" JIT ", Style::generated},
                                      {" inlined ", Style::inlined}}) {
      if (search_.empty()) line.insert(line.end(), {{" "}, {name, style}});
    }
    for (const auto& [name, style] : languages()) line.insert(line.end(), {{" "}, {name, style}});
    if (!search_.empty())
      line = {{" "}, {fmt::format(" '{}' is in {:.2f}% ", search_, matched_), Style::match}};
    if (is_inverted_) line.push_back({"  inverted", Style::accent});
    if (levels_below > 0) line.push_back({fmt::format("  ↓ {} more", levels_below), Style::faint});
    return line;
  }

  Line details() const {
    const auto file = flame_->subjects_of(*selected_).file;
    const auto name = shortened(selected_->name, width_ - 28);  // After the figures.
    return {{fmt::format(" {:6.2f}%", flame_->percent_of(*selected_)), Style::strong},
            {fmt::format("  {} samples  ", with_commas(flame_->samples_of(*selected_)))},
            {name + (selected_->is_inlined ? " (inlined)" : ""), Style::strong},
            {file ? "  " + file->name : "", Style::faint}};
  }

  void go_up() {
    if (selected_->parent != nullptr) selected_ = selected_->parent;
  }

  bool go_down() {
    if (selected_->depth + 1 >= levels_.size()) return false;
    for (const auto& box : levels_[selected_->depth + 1]) {
      if (box.frame->parent != selected_) continue;
      selected_ = box.frame;
      return true;
    }
    return false;
  }

  void go_to_fork() {
    for (bool goes_on = true; goes_on;)
      goes_on = go_down() && selected_->weight.period * 10 > selected_->parent->weight.period * 9;
  }

  void go_sideways(std::ptrdiff_t step) {
    const auto& level = levels_[selected_->depth];
    const std::ptrdiff_t index = selected_box() - level.data() + step;
    if (index >= 0 && index < std::ssize(level)) selected_ = std::next(level.begin(), index)->frame;
  }

  void go_to_match() {
    std::vector<Flame::Frame*> frames;
    for (const auto& level : levels_) {
      for (const auto& box : level) frames.push_back(box.frame);
    }
    std::ranges::rotate(frames, std::ranges::find(frames, selected_) + 1);
    const auto found = std::ranges::find_if(frames, [this](auto* each) { return is_match(*each); });
    if (found == frames.end())
      return browser_.say("No frame that is wide enough to draw is marked");
    selected_ = *found;
  }

  void go_back() {
    if (zoomed_ != &flame_->root()) {
      zoomed_ = &flame_->root();
    } else if (!search_.empty()) {
      search_.clear();
    } else {
      close();
    }
  }

  void count_matches() { matched_ = search_.empty() ? 0 : flame_->percent_matching(search_); }

  void ask_search() {
    browser_.open(make_prompt({"Mark functions with", "", [this](const std::string& text) {
                                 search_ = text;
                                 count_matches();
                               }}));
  }

  void invert() {
    is_inverted_ = !is_inverted_;
    zoomed_ = selected_ = &flame_->root();
    load();
  }

  Browser& browser_;
  std::unique_ptr<Flame> flame_;
  Flame::Frame* zoomed_ = nullptr;
  Flame::Frame* selected_ = nullptr;
  std::vector<std::vector<Flame::Box>> levels_;
  std::string search_;
  double matched_ = 0;
  int width_ = 80;
  int first_ = 0;
  bool is_inverted_ = false;
};

}  // namespace

std::unique_ptr<View> make_flame_view(Browser& browser) {
  return std::make_unique<FlameView>(browser);
}

}  // namespace perfhost::terminal
