#include <fmt/format.h>

#include <algorithm>

#include "engine/query/browsing/listing.hpp"
#include "frontend/terminal/listing_lines.hpp"
#include "frontend/terminal/profile_views.hpp"

namespace perfhost::terminal {
namespace {

using browsing::Listing;
using browsing::Subject;

class ListingView : public View {
 public:
  ListingView(Browser& browser, Subject function, bool ends_browser)
      : browser_(browser), function_(std::move(function)), view_(browser.settings().listing.view) {
    bind_moves();
    bind_looks();
    if (ends_browser)
      bind({{{'q', key::control('C')}, "q Ctrl-C", "Quit", [this] { browser_.quit(); }}});
  }

  void load() override {
    auto fresh =
        std::make_unique<Listing>(browser_.scene(), function_, browser_.settings().listing);
    const bool is_first = !listing_;
    lines_ = std::make_unique<ListingLines>(fresh->function(), view_);
    listing_ = std::move(fresh);
    function_ = listing_->subject();
    if (is_first) go_to_hot(0);
  }

  void draw(Terminal& terminal, Area area) override {
    terminal.draw(area, lines_->heading(), Style::heading, scroller_.skipped_columns());
    scroller_.draw(terminal, area.from_row(1), lines_->all().size(), [&](std::size_t line) {
      if (line == scroller_.first())
        arrow_ = shows_arrows_ ? lines_->arrow_at(scroller_.cursor()) : std::nullopt;
      return lines_->line(line, arrow_);
    });
  }

  bool press(Key pressed) override {
    // As in perf, the left arrow goes back, once there is nothing further left to see.
    if (pressed == key::left && scroller_.skipped_columns() == 0) close();
    return scroller_.press(pressed, true) || View::press(pressed);
  }

  std::vector<std::string_view> hints() const override {
    return {"Tab", "next hottest", "Enter", "follow", "s",   "source",
            "S",   "by line",      "/",     "search", "Esc", "back"};
  }

 private:
  void bind_moves() {
    bind({{{}, "↑ ↓ ← →", "Move, as do PgUp, PgDn, Space, Home and End"},
          {{'H'}, "H", "Go to the hottest line", [this] { go_to_hot(0); }},
          {{key::tab}, "Tab", "Go to the next hottest", [this] { go_to_hot(1); }},
          {{key::back_tab}, "Shift-Tab", "Go to the one before", [this] { go_to_hot(-1); }},
          {{key::enter}, "Enter", "Follow the jump, call or return", [this] { follow(); }},
          {{'/'}, "/", "Search", [this] { ask_search(); }},
          {{'n'}, "n", "Search on", [this] { search(false); }},
          {{'N'}, "N", "Search back", [this] { search(true); }},
          {{key::escape}, "Esc", "Go back", [this] { close(); }}});
  }

  void bind_looks() {
    const auto toggle = [this](bool& flag) {
      return [this, &flag] { restyle([&] { flag = !flag; }); };
    };
    const auto toggle_share = [this](bool& flag) {
      return [this, &flag] {
        flag = !flag;
        browser_.say(fmt::format("Percentages are of the {} of {}",
                                 view_.percent_type.counts_samples ? "samples" : "event count",
                                 view_.percent_type.is_global ? "all functions" : "this function"));
      };
    };
    const auto cycle_measure = [this] {
      restyle([this] {
        const bool was_percent = !view_.period && !view_.samples;
        view_.samples = std::exchange(view_.period, was_percent);
      });
    };
    bind({{{'s'}, "s", "Hide or show the source", toggle(view_.source)},
          {{'S'}, "S", "Show the source alone, with the cost of each line", toggle(view_.by_line)},
          {{'k'}, "k", "Show or hide the numbers of source lines", toggle(view_.line_numbers)},
          {{'l'}, "l", "Say where the line's source is", [this] { say_place(); }},
          {{'j'}, "j", "Hide or show the arrows of jumps", toggle(shows_arrows_)},
          {{'J'}, "J", "Show or hide how many jumps reach each target", toggle(view_.jump_counts)},
          {{'o'}, "o", "Show addresses, or offsets", toggle(view_.offsets)},
          {{'O'},
           "O",
           "Label jump targets, calls too, or all",
           [this] { view_.offset_level = view_.offset_level % 3 + 1; }},
          {{'t'}, "t", "Show percentages, event counts or samples", cycle_measure},
          {{'p'},
           "p",
           "Show shares of this function, or of all",
           toggle_share(view_.percent_type.is_global)},
          {{'b'},
           "b",
           "Show shares of the event count, or of the samples",
           toggle_share(view_.percent_type.counts_samples)},
          {{'M'}, "M", "Use AT&T's syntax for x86, or Intel's", [this] { toggle_syntax(); }},
          {{'P'}, "P", "Write the lines to perf.annotation.N", [this] { save(); }}});
  }

  const annotation::Line* selected() const {
    return scroller_.cursor() < lines_->all().size() ? &lines_->all()[scroller_.cursor()] : nullptr;
  }

  // Keeps the cursor on the same code, or else goes to the hottest.
  void restyle(const std::function<void()>& edit) {
    const auto rest =
        std::span(lines_->all()).subspan(std::min(scroller_.cursor(), lines_->all().size()));
    const auto code =
        std::ranges::find_if(rest, [](auto& line) { return line.instruction != nullptr; });
    const auto* instruction = code != rest.end() ? code->instruction : nullptr;
    const bool was_by_line = view_.by_line;
    edit();
    browser_.settings().listing.view = view_;  // For the next function too.
    lines_ = std::make_unique<ListingLines>(listing_->function(), view_);
    if (view_.by_line != was_by_line) return go_to_hot(0);
    if (instruction == nullptr) return;
    const auto index = instruction - listing_->function().instructions.data();
    scroller_.centre_on(lines_->line_of(static_cast<std::size_t>(index)));
  }

  // Steps through the lines by their cost, from the cursor's. 0 is the hottest.
  void go_to_hot(std::ptrdiff_t step) {
    const auto hot = lines_->hottest();
    if (hot.empty()) return browser_.say("The function has no samples of its own");
    const auto at = std::ranges::find(hot, scroller_.cursor()) - hot.begin();
    const auto count = std::ssize(hot);
    scroller_.centre_on(
        *std::next(hot.begin(), step == 0 || at == count ? 0 : (at + step + count) % count));
  }

  void follow() {
    const auto* instruction = selected() != nullptr ? selected()->instruction : nullptr;
    if (instruction == nullptr || instruction->flow == annotation::Flow::onward)
      return browser_.say("Enter follows a jump, a call or a return");
    if (instruction->flow == annotation::Flow::back_to_caller) return close();
    if (instruction->jumps_to) return scroller_.centre_on(lines_->line_of(*instruction->jumps_to));
    const auto target = listing_->target_of(*instruction);
    if (!target) throw Error("Where that leads is not known");
    browser_.open(make_listing_view(browser_, *target));
  }

  void ask_search() {
    browser_.open(make_prompt({"Search for", "", [this](const std::string& text) {
                                 search_ = text;
                                 search(false);
                               }}));
  }

  void search(bool goes_back) {
    if (search_.empty()) return;
    const std::size_t count = lines_->all().size();
    for (std::size_t step = 1; step <= count; ++step) {
      const std::size_t line = (scroller_.cursor() + (goes_back ? count - step : step)) % count;
      if (browsing::matches_search(text_of(lines_->line(line)), search_))
        return scroller_.centre_on(line);
    }
    throw Error("No line has '" + search_ + "'");
  }

  void say_place() {
    const auto place = selected() != nullptr ? selected()->place : annotation::SourcePlace();
    if (place.file == nullptr) throw Error("The line has no source");
    browser_.say(fmt::format("{}:{}", place.file->path(), place.line));
  }

  void toggle_syntax() {
    using annotation::Syntax;
    auto& syntax = browser_.settings().listing.settings.syntax;
    syntax = syntax == Syntax::att ? Syntax::intel : Syntax::att;
    load();
  }

  void save() {
    std::vector<Line> all = {lines_->heading()};
    for (std::size_t line = 0; line < lines_->all().size(); ++line)
      all.push_back(lines_->line(line));
    browser_.say("Wrote " + save_lines("perf.annotation", all));
  }

  Browser& browser_;
  Subject function_;
  AnnotationView view_;
  std::unique_ptr<Listing> listing_;
  std::unique_ptr<ListingLines> lines_;
  Scroller scroller_;
  std::optional<ListingLines::Arrow> arrow_;
  std::string search_;
  bool shows_arrows_ = true;
};

}  // namespace

std::unique_ptr<View> make_listing_view(Browser& browser, Subject function, bool ends_browser) {
  return std::make_unique<ListingView>(browser, std::move(function), ends_browser);
}

}  // namespace perfhost::terminal
