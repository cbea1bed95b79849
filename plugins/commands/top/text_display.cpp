#include "text_display.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <perfhost/printer.hpp>

#include "engine/query/browsing/grouped.hpp"
#include "engine/query/browsing/listing.hpp"
#include "frontend/terminal/listing_lines.hpp"
#include "support/printable.hpp"

namespace perfhost {
namespace {

using browsing::Scene;

std::string text_of(const Host& host, TableBuilder& table) {
  std::string text;
  const cookie_io_functions_t appending{.write = [](void* out, const char* data, std::size_t size) {
    static_cast<std::string*>(out)->append(data, size);
    return static_cast<ssize_t>(size);
  }};
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(fopencookie(&text, "w", appending));
  if (!file) throw std::bad_alloc();
  Printer printer(host, {.file = file.get()});
  printer.print(table.build());
  printer.finish();
  return text;
}

std::string table_text(const Scene& scene) {
  browsing::Grouped grouped(scene, scene.layout());
  auto rows = grouped.make_table(true);
  rows.table.caption = "Event: " + grouped.events().name + "\n\n";
  return text_of(grouped.recording().host(), rows.table);
}

// The instructions that have samples.
std::string listing_text(const Scene& scene, const terminal::BrowserSettings& settings) {
  const auto function = find_hottest_function(scene, settings.awaited_function);
  if (!function) return "# No samples in " + settings.awaited_function + "\n\n";
  const browsing::Listing listing(scene, *function, settings.listing);
  auto view = settings.listing.view;
  view.offset_level = 3;
  const terminal::ListingLines lines(listing.function(), view);
  auto hot = lines.hottest();
  std::ranges::sort(hot);
  auto text = terminal::text_of(lines.heading()) + "\n";
  for (const std::size_t line : hot) text.append(terminal::text_of(lines.line(line))) += '\n';
  return text + "\n";
}

// Clears the terminal, and leaves out what would scroll it.
std::string fit_terminal(std::string_view text, const winsize& size) {
  std::string shown = "\033[H\033[2J";
  for (int row = 1; row < size.ws_row && !text.empty(); ++row) {
    const auto line = text.substr(0, text.find('\n'));
    shown.append(terminal::width_of(line) > size.ws_col ? terminal::fit(line, size.ws_col)
                                                        : line) += '\n';
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return shown;
}

void print(const frontend::Watcher& watcher, Scene scene,
           const terminal::BrowserSettings& settings) {
  auto text = fmt::format("# perfhost top: {}\n#\n", fmt::join(watcher.status(), ", "));
  const std::size_t count = scene.event_sets().size();
  for (auto& set = scene.query.event_set; set < count; ++set)
    text += settings.awaited_function.empty() ? table_text(scene) : listing_text(scene, settings);
  text = printable_lines(text);
  winsize size{};
  const bool is_terminal = ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row != 0;
  write_stdout(is_terminal ? fit_terminal(text, size) : text);
  flush_stdout();
}

// Single keys from the terminal that shows the text, if there is one.
class Keyboard {
 public:
  // Call before each wait: a shell sets its own modes while the job is stopped.
  // Returns what to wait for, or -1 if the keys are not ours now.
  int claim() {
    // A terminal that has gone is still read, to learn that it has.
    if (guard_ && isatty(STDIN_FILENO) == 0) return STDIN_FILENO;
    termios modes{};
    if (isatty(STDOUT_FILENO) == 0 || tcgetpgrp(STDIN_FILENO) != getpgrp() ||
        tcgetattr(STDIN_FILENO, &modes) != 0)
      return -1;
    if (!guard_) guard_.emplace(STDIN_FILENO);
    modes.c_lflag &= ~tcflag_t{ICANON | ECHO};
    modes.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    return STDIN_FILENO;
  }

  // A terminal that has gone asks to quit.
  static char read_key() {
    char pressed = 0;
    return read(STDIN_FILENO, &pressed, 1) == 1 ? pressed : 'q';
  }

 private:
  std::optional<terminal::TerminalGuard> guard_;
};

}  // namespace

void watch_as_text(frontend::Watcher& watcher, browsing::Query query,
                   const terminal::BrowserSettings& settings) {
  terminal::follow_locale();
  Keyboard keyboard;
  while (!watcher.has_ended()) {
    pollfd watched{keyboard.claim(), POLLIN};
    poll(&watched, 1, static_cast<int>(browsing::LiveFeed::interval.count()));
    const char pressed = watched.revents != 0 ? Keyboard::read_key() : '\0';
    if (pressed == 'q' || pressed == 'Q') return;
    if (pressed == 'K') query.focus.hides_kernel = !query.focus.hides_kernel;
    if (pressed == 'U') query.focus.hides_user = !query.focus.hides_user;
    if (pressed == 'z') watcher.toggle_zeroing();
    if (pressed == 'f') watcher.toggle_pause();
    const bool has_news = watcher.advance();
    if (watcher.is_interrupted()) return;
    if (has_news || pressed != '\0') print(watcher, {watcher.samples(), query}, settings);
  }
}

}  // namespace perfhost
