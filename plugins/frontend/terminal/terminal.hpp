#pragma once

#include <chrono>
#include <cstdio>
#include <memory>

#include "frontend/terminal/styled_text.hpp"
#include "frontend/terminal/terminal_guard.hpp"

namespace perfhost::terminal {

// A character, or one of these.
using Key = char32_t;
namespace key {
constexpr Key control(char letter) { return static_cast<Key>(letter) & 0x1f; }
constexpr Key tab = '\t', enter = '\n', escape = 0x1b, backspace = 0x7f;
constexpr Key none = 0x110000, hangup = none + 1, up = none + 2, down = none + 3, left = none + 4,
              right = none + 5, page_up = none + 6, page_down = none + 7, home = none + 8,
              end = none + 9, back_tab = none + 10, f1 = none + 11;
}  // namespace key

struct Area {
  int top = 0;
  int left = 0;
  int height = 0;
  int width = 0;

  Area row(int index) const { return {top + index, left, 1, width}; }
  Area from_row(int index) const { return {top + index, left, height - index, width}; }
};

// Why standard output cannot hold a browser. Empty if it can.
std::string terminal_problem();

// The whole screen, until it is destroyed. This is all that knows of curses.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  // Starts a blank picture, of the size that the terminal has now.
  Area begin_picture();
  // Fills the area's first row, leaving out `skipped` columns of the line.
  void draw(Area area, const Line& line, Style rest = Style::plain, int skipped = 0);
  void show_picture();

  // key::none after the timeout, or when only the picture needs drawing again.
  Key read_key(std::optional<std::chrono::milliseconds> timeout);

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::unique_ptr<std::FILE, Closer> keyboard_;
  TerminalGuard guard_;
  void* screen_ = nullptr;
  bool has_colours_ = false;
};

}  // namespace perfhost::terminal
