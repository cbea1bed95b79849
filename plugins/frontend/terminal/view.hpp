#pragma once

#include <functional>
#include <span>

#include "frontend/terminal/terminal.hpp"

namespace perfhost::terminal {

// What some keys do. The help is made from these, so it cannot fall behind.
struct Binding {
  std::vector<Key> keys;
  std::string_view label;
  std::string_view help;
  std::function<void()> action;
};

// One screen of the browser, or something that lies over one.
class View {
 public:
  View() = default;
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  virtual ~View() = default;

  // The scene has changed. If this throws, the view must be as it was.
  virtual void load() {}
  virtual void draw(Terminal& terminal, Area area) = 0;
  // False if the key means nothing here.
  virtual bool press(Key pressed);

  // An overlay gets the whole terminal to draw on, and every key.
  virtual bool is_overlay() const { return false; }
  // For the last line: keys, each followed by a word on what it does.
  virtual std::vector<std::string_view> hints() const { return {}; }

  const std::vector<Binding>& bindings() const { return bindings_; }
  void close() { is_closed_ = true; }
  bool is_closed() const { return is_closed_; }

 protected:
  void bind(std::vector<Binding> more);

 private:
  std::vector<Binding> bindings_;
  bool is_closed_ = false;
};

bool run_binding(std::span<const Binding> bindings, Key pressed);

// A cursor in a list that may be longer and wider than its window.
class Scroller {
 public:
  std::size_t cursor() const { return cursor_; }
  std::size_t first() const { return first_; }
  int skipped_columns() const { return skipped_columns_; }

  void move_to(std::size_t line) { cursor_ = line; }
  void centre_on(std::size_t line);
  // Takes the keys that move up and down. With `slides`, also left and right.
  bool press(Key pressed, bool slides);

  // Draws the lines in view, the cursor's highlighted.
  void draw(Terminal& terminal, Area area, std::size_t count,
            const std::function<Line(std::size_t)>& line_at);

 private:
  std::size_t cursor_ = 0;
  std::size_t first_ = 0;
  std::size_t count_ = 0;
  std::size_t height_ = 1;
  int skipped_columns_ = 0;
  bool hides_right_ = false;
  bool wants_centre_ = false;
};

// Writes the lines to a new file, STEM.N, and returns its name.
std::string save_lines(const std::string& stem, const std::vector<Line>& lines);

}  // namespace perfhost::terminal
