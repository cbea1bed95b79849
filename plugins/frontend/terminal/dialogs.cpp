#include "frontend/terminal/dialogs.hpp"

#include <algorithm>

namespace perfhost::terminal {
namespace {

bool cancels(Key pressed) { return pressed == key::escape || pressed == key::control('C'); }

std::string rule(int width) {
  std::string text;
  for (int column = 0; column < width; ++column) text += "─";
  return text;
}

// Draws an empty box in the middle, as large as fits, and returns its inside.
Area draw_box(Terminal& terminal, Area area, const std::string& title, int height, int width,
              std::string_view footer = "") {
  height = std::max(std::min(height, area.height - 2), 0);
  width = std::max(std::min(std::max(width, width_of(title) + 2), area.width - 4), 0);
  const Area box{(area.height - height - 2) / 2, (area.width - width - 4) / 2, height + 2,
                 width + 4};
  const auto heading = " " + fit(title, std::min(width_of(title), width - 1)) + " ";
  terminal.draw(box,
                {{"┌─"}, {heading, Style::strong}, {rule(width + 1 - width_of(heading)) + "┐"}});
  for (int row = 1; row <= height; ++row)
    terminal.draw(box.row(row), {{"│"}, {blanks(width + 2)}, {"│"}});
  terminal.draw(box.row(height + 1),
                {{"└" + rule(width + 1 - width_of(footer))}, {std::string(footer)}, {"─┘"}});
  return {box.top + 1, box.left + 2, height, width};
}

class Menu : public View {
 public:
  Menu(std::string title, std::vector<MenuItem> items)
      : title_(std::move(title)), items_(std::move(items)) {}

  bool is_overlay() const override { return true; }

  void draw(Terminal& terminal, Area area) override {
    int width = 24;
    for (const auto& item : items_) width = std::max(width, width_of(item.text));
    const Area inside = draw_box(terminal, area, title_, static_cast<int>(items_.size()), width);
    scroller_.draw(terminal, inside, items_.size(),
                   [&](std::size_t item) { return Line{{fit(items_[item].text, inside.width)}}; });
  }

  bool press(Key pressed) override {
    const bool chooses = pressed == key::enter || pressed == key::right;
    if (chooses || cancels(pressed) || pressed == 'q' || pressed == key::left) close();
    if (chooses) items_[scroller_.cursor()].action();
    return scroller_.press(pressed, false);
  }

 private:
  std::string title_;
  std::vector<MenuItem> items_;
  Scroller scroller_;
};

class Page : public View {
 public:
  Page(std::string title, std::vector<Line> lines)
      : title_(std::move(title)), lines_(std::move(lines)) {}

  bool is_overlay() const override { return true; }

  void draw(Terminal& terminal, Area area) override {
    const auto count = static_cast<int>(lines_.size());
    int width = 0;
    for (const auto& line : lines_) width = std::max(width, width_of(line));
    height_ = std::clamp(area.height - 2, 0, count);
    first_ = std::clamp(first_, 0, count - height_);
    const Area inside =
        draw_box(terminal, area, title_, count, width, first_ + height_ < count ? " ↓ more " : "");
    for (int row = 0; row < inside.height; ++row)
      terminal.draw(inside.row(row), *std::next(lines_.begin(), first_ + row));
  }

  // Any key but those that scroll closes it.
  bool press(Key pressed) override {
    if (pressed == key::up || pressed == key::page_up) {
      first_ -= pressed == key::up ? 1 : height_;
    } else if (pressed == key::down || pressed == key::page_down || pressed == ' ') {
      first_ += pressed == key::down ? 1 : height_;
    } else {
      close();
    }
    return true;
  }

 private:
  std::string title_;
  std::vector<Line> lines_;
  int first_ = 0;
  int height_ = 0;
};

class Prompt : public View {
 public:
  explicit Prompt(Question question) : question_(std::move(question)) {}

  bool is_overlay() const override { return true; }

  void draw(Terminal& terminal, Area area) override {
    if (!question_.words.empty()) draw_words(terminal, area);
    const Line line = {
        {" " + question_.label + ": ", Style::accent}, {question_.answer}, {" ", Style::selected}};
    terminal.draw(area.row(area.height - 1), line, Style::plain,
                  std::max(width_of(line) - area.width, 0));
  }

  bool press(Key pressed) override {
    auto& answer = question_.answer;
    if (pressed == key::enter || cancels(pressed)) close();
    if (pressed == key::enter) {
      question_.accept(answer);
    } else if (pressed == key::backspace) {
      while (!answer.empty() && (answer.back() & 0xc0) == 0x80) answer.pop_back();
      if (!answer.empty()) answer.pop_back();
    } else if (pressed == key::control('U')) {
      answer.clear();
    } else if (pressed == key::control('W')) {
      answer.resize(std::max<std::size_t>(start_of_word(), 1) - 1);
    } else if (pressed == key::tab) {
      complete();
    } else if (pressed >= ' ' && pressed < key::none) {
      answer += to_utf8(pressed);
    }
    return true;
  }

 private:
  std::size_t start_of_word() const { return question_.answer.find_last_of(", {") + 1; }

  std::vector<std::string> candidates() const {
    auto words = question_.words;
    const auto typed = question_.answer.substr(start_of_word());
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(typed); });
    return words;
  }

  void complete() {
    const auto words = candidates();
    if (words.empty()) return;
    auto common = words.front();
    for (const auto& word : words)
      common.erase(std::ranges::mismatch(common, word).in1, common.end());
    question_.answer.resize(start_of_word());
    question_.answer += common;
  }

  void draw_words(Terminal& terminal, Area area) const {
    // After a whole word, the question is what else there is.
    const auto typed = question_.answer.substr(start_of_word());
    const bool is_whole = std::ranges::count(question_.words, typed) != 0;
    std::string list;
    for (const auto& word : is_whole ? question_.words : candidates()) list.append(word) += ' ';
    auto lines = wrap(list, area.width - 2);
    int row = area.height - 2 - static_cast<int>(lines.size());
    const std::string advice = "─ Tab completes · Ctrl-W erases a word, Ctrl-U all ";
    terminal.draw(area.row(row), {{advice + rule(area.width), Style::faint}});
    for (auto& line : lines) {
      line.insert(line.begin(), {" "});
      terminal.draw(area.row(++row), line);
    }
  }

  Question question_;
};

}  // namespace

std::unique_ptr<View> make_menu(std::string title, std::vector<MenuItem> items) {
  return std::make_unique<Menu>(std::move(title), std::move(items));
}

std::unique_ptr<View> make_page(std::string title, std::vector<Line> lines) {
  return std::make_unique<Page>(std::move(title), std::move(lines));
}

std::unique_ptr<View> make_prompt(Question question) {
  return std::make_unique<Prompt>(std::move(question));
}

std::vector<Line> wrap(std::string_view text, int width) {
  const auto room = static_cast<std::size_t>(std::max(width, 1));  // Bytes are at least columns.
  std::vector<Line> lines;
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > room) {
      const std::size_t blank = text.rfind(' ', room);
      end = blank != std::string_view::npos ? blank : std::min(end, text.find(' '));
    }
    lines.push_back({{std::string(text.substr(0, end))}});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace perfhost::terminal
