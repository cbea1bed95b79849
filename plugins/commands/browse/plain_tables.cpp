#include "plain_tables.hpp"

#include "frontend/terminal/dialogs.hpp"
#include "plain_view.hpp"
#include "support/printable.hpp"
#include "support/text_scanner.hpp"

namespace perfhost::terminal {
namespace {

class TablePair {
 public:
  explicit TablePair(const BrowsedTables& tables) : tables_(tables), rows_(Table(tables.rows)) {}

  void run() {
    Terminal terminal;
    while (!rows_.is_closed()) {
      draw(terminal);
      const Key pressed = terminal.read_key(std::nullopt);
      if (pressed == key::hangup) return;
      if (pressed != key::none) press(pressed);
    }
  }

 private:
  PlainView& current() { return details_ ? *details_ : rows_; }

  std::vector<Binding> make_bindings() {
    return {{{}, "↑ ↓ ← →", "Move, as do PgUp, PgDn, Space, Home and End"},
            {{key::enter, 'd'}, "Enter d", "Open the row, or its call chains", [this] { open(); }},
            {{'E'}, "E", "Open all call chains", [this] { current().show_all_chains(true); }},
            {{'C'}, "C", "Close all call chains", [this] { current().show_all_chains(false); }},
            {{'i'}, "i", "Show the totals", [this] { show_about(); }},
            {{'?', 'h', key::f1}, "? h F1", "Show this help", [this] { show_help(); }},
            {{'q', key::escape, key::control('C')}, "q Esc", "Go back, or quit", [this] {
               details_ ? details_.reset() : rows_.close();
             }}};
  }

  void press(Key pressed) {
    if (page_) {
      page_->press(pressed);
      if (page_->is_closed()) page_.reset();
    } else if (!current().press(pressed)) {
      run_binding(bindings_, pressed);
    }
  }

  void open() {
    if (details_) return details_->toggle_chains();
    const auto row = rows_.selected_row();
    if (!row) return;
    const perfhost_table* table = nullptr;
    check(tables_.open_row(tables_.self, *row, &table));
    details_ = std::make_unique<PlainView>(Table(table));
  }

  void show_about() {
    std::vector<Line> lines;
    for (TextScanner text(tables_.about); !text.done();)
      lines.push_back({{printable(text.line())}});
    page_ = make_page("Totals", std::move(lines));
  }

  void show_help() {
    std::vector<Line> lines;
    lines.reserve(bindings_.size());
    for (const auto& binding : bindings_)
      lines.push_back({{fit(binding.label, 12), Style::accent}, {std::string(binding.help)}});
    page_ = make_page("Keys", std::move(lines));
  }

  Line hints() {
    Line line;
    const auto add = [&](const char* key, const char* action) {
      line.insert(line.end(), {{key, Style::strong}, {action, Style::faint}});
    };
    add(" ?", " help");
    if (!details_ || details_->has_chains()) add("  Enter", details_ ? " callers" : " open");
    add("  i", " totals");
    add("  q", details_ ? " back" : " quit");
    return line;
  }

  void draw(Terminal& terminal) {
    const Area all = terminal.begin_picture();
    if (all.height > 3) current().draw(terminal, {1, 0, all.height - 2, all.width});
    terminal.draw(all, {{" " + printable(tables_.title), Style::bar}}, Style::bar);
    terminal.draw(all.row(all.height - 1), hints());
    if (page_) page_->draw(terminal, all);
    terminal.show_picture();
  }

  const BrowsedTables& tables_;
  std::vector<Binding> bindings_ = make_bindings();
  PlainView rows_;
  std::unique_ptr<PlainView> details_;
  std::unique_ptr<View> page_;
};

}  // namespace

void require_terminal() {
  constexpr int unavailable = 69;  // As in sysexits.h.
  if (const auto problem = terminal_problem(); !problem.empty())
    throw Error("cannot open the browser: " + problem, unavailable);
}

void browse_tables(const BrowsedTables& tables) {
  follow_locale();
  TablePair(tables).run();
}

}  // namespace perfhost::terminal
