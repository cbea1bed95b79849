#include "frontend/terminal/terminal.hpp"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <perfhost/plugin.hpp>

#include "os/file_descriptor.hpp"

#define NCURSES_NOMACROS
#include <curses.h>
#include <term.h>
// term.h makes a macro of each capability's name.
#undef back_tab
#undef hangup

namespace perfhost::terminal {
namespace {

constexpr short usual = -1;  // The terminal's own colour.
constexpr int escape_delay_ms = 25;

struct Appearance {
  attr_t without_colours;
  attr_t with_colours;
  short foreground = usual;
  short background = usual;
  std::array<short, shade_count> shades{};  // Backgrounds, where there are 256 colours.
};

// In the order of Style.
constexpr auto appearances = std::to_array<Appearance>(
    {{A_NORMAL, A_NORMAL},
     {A_DIM, A_DIM},
     {A_BOLD, A_BOLD},
     {A_BOLD | A_UNDERLINE, A_BOLD | A_UNDERLINE},
     {A_REVERSE, A_NORMAL, COLOR_WHITE, COLOR_BLUE, {24, 24, 24}},
     {A_BOLD, A_BOLD, COLOR_BLACK, COLOR_WHITE, {153, 153, 153}},
     {A_REVERSE, A_REVERSE},
     {A_BOLD, A_NORMAL, COLOR_RED},
     {A_NORMAL, A_NORMAL, COLOR_GREEN},
     {A_BOLD, A_NORMAL, COLOR_CYAN},
     {A_DIM, A_NORMAL, COLOR_YELLOW},
     {A_BOLD, A_BOLD, COLOR_RED},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_YELLOW, {221, 222, 220}},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_GREEN, {114, 150, 151}},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_RED, {209, 210, 216}},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_BLUE, {111, 147, 153}},
     {A_UNDERLINE, A_BOLD, COLOR_BLACK, COLOR_CYAN, {45, 81, 51}},
     {A_UNDERLINE, A_BOLD, COLOR_BLACK, COLOR_MAGENTA, {211, 218, 175}},
     {A_UNDERLINE, A_BOLD, COLOR_BLACK, COLOR_GREEN, {148, 154, 112}},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_CYAN, {116, 117, 152}},
     {A_UNDERLINE, A_NORMAL, COLOR_BLACK, COLOR_WHITE, {249, 250, 251}},
     {A_BOLD | A_REVERSE, A_NORMAL, COLOR_BLACK, COLOR_MAGENTA, {213, 213, 213}}});

short pair_of(std::size_t style, std::size_t shade) {
  return static_cast<short>(1 + style * shade_count + shade);
}

bool start_colours() {
  const char* refusal = std::getenv("NO_COLOR");
  if ((refusal != nullptr && *refusal != '\0') || !has_colors()) return false;
  start_color();
  use_default_colors();
  for (std::size_t style = 0; style < appearances.size(); ++style) {
    for (std::size_t shade = 0; shade < shade_count; ++shade) {
      const auto& appearance = appearances.at(style);
      // The first 16 colours are the user's to define, so those on a fixed background avoid them.
      const bool is_fixed = COLORS >= 256 && appearance.background != usual;
      const short fixed_text = appearance.foreground == COLOR_BLACK ? 16 : 231;
      init_pair(pair_of(style, shade), is_fixed ? fixed_text : appearance.foreground,
                is_fixed ? appearance.shades.at(shade) : appearance.background);
    }
  }
  return true;
}

std::FILE* open_keyboard() {
  // The recording may have come through standard input.
  auto* file =
      isatty(STDIN_FILENO) != 0 ? fdopen(dup(STDIN_FILENO), "r") : std::fopen("/dev/tty", "re");
  if (file == nullptr) kernel::throw_errno("cannot open the terminal");
  return file;
}

Key key_of_code(wint_t code) {
  constexpr auto known = std::to_array<std::pair<wint_t, Key>>({{KEY_UP, key::up},
                                                                {KEY_DOWN, key::down},
                                                                {KEY_LEFT, key::left},
                                                                {KEY_RIGHT, key::right},
                                                                {KEY_PPAGE, key::page_up},
                                                                {KEY_NPAGE, key::page_down},
                                                                {KEY_HOME, key::home},
                                                                {KEY_END, key::end},
                                                                {KEY_BTAB, key::back_tab},
                                                                {KEY_F(1), key::f1},
                                                                {KEY_ENTER, key::enter},
                                                                {KEY_BACKSPACE, key::backspace}});
  for (const auto& [each, meaning] : known) {
    if (each == code) return meaning;
  }
  return key::none;
}

}  // namespace

std::string terminal_problem() {
  if (isatty(STDOUT_FILENO) == 0) return "standard output is not a terminal";
  int status = 0;
  if (setupterm(nullptr, STDOUT_FILENO, &status) != OK) return "TERM names no known terminal";
  const bool moves_cursor = tigetstr("cup") != nullptr;
  del_curterm(cur_term);
  return moves_cursor ? "" : "the terminal that TERM names cannot move its cursor";
}

Terminal::Terminal() : keyboard_(open_keyboard()), guard_(fileno(keyboard_.get())) {
  // Curses would believe these, which do not follow a resize.
  unsetenv("LINES");
  unsetenv("COLUMNS");
  screen_ = newterm(nullptr, stdout, keyboard_.get());
  if (screen_ == nullptr) throw Error("cannot use the terminal");
  for (const char* name : {"sgr0", "cnorm", "rmkx", "rmcup"}) {
    if (const char* sequence = tigetstr(name)) guard_.add_farewell(sequence);
  }
  cbreak();
  noecho();
  // As in perf, Ctrl-C is a key. Ctrl-Z and Ctrl-\ are still signals.
  termios modes{};
  tcgetattr(STDOUT_FILENO, &modes);
  modes.c_cc[VINTR] = _POSIX_VDISABLE;
  tcsetattr(STDOUT_FILENO, TCSANOW, &modes);
  def_prog_mode();
  keypad(stdscr, true);
  set_escdelay(escape_delay_ms);
  curs_set(0);
  has_colours_ = start_colours();
}

Terminal::~Terminal() {
  endwin();
  delscreen(static_cast<SCREEN*>(screen_));
}

Area Terminal::begin_picture() {
  werase(stdscr);
  return {0, 0, getmaxy(stdscr), getmaxx(stdscr)};
}

void Terminal::draw(Area area, const Line& line, Style rest, int skipped) {
  if (area.width <= 0 || wmove(stdscr, area.top, area.left) == ERR) return;
  int column = -skipped;
  const auto add = [&](const Span& span) {
    std::wstring shown;
    for (const wchar_t character : to_characters(span.text)) {
      const int start = column;
      column += wcwidth(character);
      if (start >= 0 && column <= area.width) {
        shown += character;
      } else if (start < area.width && column > 0) {
        shown += L' ';  // An edge cuts it in two.
      }
    }
    const auto style = static_cast<std::size_t>(span.style);
    wattr_set(
        stdscr,
        has_colours_ ? appearances.at(style).with_colours : appearances.at(style).without_colours,
        has_colours_ ? pair_of(style, span.shade) : short{0}, nullptr);
    waddwstr(stdscr, shown.c_str());
  };
  for (const auto& span : line) add(span);
  add({blanks(area.width - column), rest});
}

void Terminal::show_picture() { wrefresh(stdscr); }

Key Terminal::read_key(std::optional<std::chrono::milliseconds> timeout) {
  wtimeout(stdscr, timeout ? static_cast<int>(timeout->count()) : -1);
  wint_t code = 0;
  const int kind = wget_wch(stdscr, &code);
  if (kind == KEY_CODE_YES) return key_of_code(code);
  if (kind == ERR) {
    pollfd keyboard{fileno(keyboard_.get()), 0, 0};
    return poll(&keyboard, 1, 0) == 1 ? key::hangup : key::none;
  }
  if (code != key::control('L')) return code == key::control('H') ? key::backspace : code;
  clearok(curscr, true);
  return key::none;
}

}  // namespace perfhost::terminal
