#include "frontend/terminal/view.hpp"

#include <algorithm>
#include <utility>

#include "os/output_file.hpp"
#include "support/printable.hpp"

namespace perfhost::terminal {

bool run_binding(std::span<const Binding> bindings, Key pressed) {
  const auto found = std::ranges::find_if(
      bindings, [&](const Binding& each) { return std::ranges::count(each.keys, pressed) != 0; });
  if (found != bindings.end()) found->action();
  return found != bindings.end();
}

bool View::press(Key pressed) { return run_binding(bindings_, pressed); }

void View::bind(std::vector<Binding> more) {
  std::ranges::move(more, std::back_inserter(bindings_));
}

void Scroller::centre_on(std::size_t line) {
  cursor_ = line;
  wants_centre_ = true;
}

bool Scroller::press(Key pressed, bool slides) {
  constexpr int slide = 16;
  const auto back = [](std::size_t& line, std::size_t by) { line -= std::min(line, by); };
  if (pressed == key::up) {
    back(cursor_, 1);
  } else if (pressed == key::down) {
    ++cursor_;
  } else if (pressed == key::page_up) {
    back(cursor_, height_);
    back(first_, height_);
  } else if (pressed == key::page_down || pressed == ' ') {
    cursor_ += height_;
    first_ += height_;
  } else if (pressed == key::home || pressed == key::end) {
    cursor_ = pressed == key::home ? 0 : count_;
  } else if (slides && pressed == key::left) {
    skipped_columns_ = std::max(skipped_columns_ - slide, 0);
  } else if (slides && pressed == key::right) {
    skipped_columns_ += hides_right_ ? slide : 0;
  } else {
    return false;
  }
  return true;
}

void Scroller::draw(Terminal& terminal, Area area, std::size_t count,
                    const std::function<Line(std::size_t)>& line_at) {
  count_ = count;
  height_ = static_cast<std::size_t>(std::max(area.height, 1));
  cursor_ = std::min(cursor_, std::max<std::size_t>(count, 1) - 1);
  if (std::exchange(wants_centre_, false) && (cursor_ < first_ || cursor_ >= first_ + height_))
    first_ = cursor_ - std::min(cursor_, height_ / 2);
  first_ = std::min(first_, count - std::min(count, height_));
  first_ = std::clamp(first_, cursor_ - std::min(cursor_, height_ - 1), cursor_);
  hides_right_ = false;
  for (int row = 0; row < area.height; ++row) {
    const std::size_t index = first_ + static_cast<std::size_t>(row);
    if (index >= count) break;
    auto line = line_at(index);
    hides_right_ = hides_right_ || width_of(line) - skipped_columns_ > area.width;
    for (auto& span : line) span.style = index == cursor_ ? Style::selected : span.style;
    terminal.draw(area.row(row), line, index == cursor_ ? Style::selected : Style::plain,
                  skipped_columns_);
  }
}

std::string save_lines(const std::string& stem, const std::vector<Line>& lines) {
  std::string text;
  for (const auto& line : lines) {
    text += printable(text_of(line));
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  for (int number = 0;; ++number) {
    auto name = std::string(stem).append(".").append(std::to_string(number));
    if (std::filesystem::exists(std::filesystem::symlink_status(name))) continue;
    kernel::OutputFile file(name, {.earlier = kernel::EarlierFile::refused});
    file.write(text);
    file.publish();
    return name;
  }
}

}  // namespace perfhost::terminal
