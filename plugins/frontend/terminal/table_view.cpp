#include <algorithm>
#include <cmath>

#include "engine/query/browsing/sample_store.hpp"
#include "frontend/terminal/profile_views.hpp"
#include "frontend/terminal/table_lines.hpp"

namespace perfhost::terminal {
namespace {

using browsing::Folding;
using browsing::Query;

class TableView : public View {
 public:
  explicit TableView(Browser& browser) : browser_(browser) {
    bind_folding();
    bind(subject_bindings(browser, [this] { return selected(); }));
    bind_shaping();
  }

  void load() override {
    const std::size_t cursor = scroller_.cursor();
    const bool is_live = browser_.settings().feed != nullptr;
    // Whoever has not moved in a live table wants to see its top, and not to follow a row down.
    const auto id = cursor < count() && (cursor != 0 || !is_live) ? folding_.lines()[cursor].id : 0;
    folding_.show(std::make_unique<browsing::Sheet>(browser_.scene()));
    lines_.measure();
    scroller_.centre_on(folding_.find(id).value_or(0));
  }

  void draw(Terminal& terminal, Area area) override {
    lines_.fit_into(area.width);
    if (shows_headings_) {
      terminal.draw(area, lines_.heading(), Style::heading, scroller_.skipped_columns());
      area = area.from_row(1);
    }
    scroller_.draw(terminal, area, count(), [this](std::size_t line) { return lines_.line(line); });
    if (count() != 0) return;
    const bool is_empty = browser_.scene().source->sums().weights().empty();
    terminal.draw(area,
                  {{is_empty ? "  Waiting for samples…" : "  No samples match.", Style::faint}});
  }

  bool press(Key pressed) override {
    return scroller_.press(pressed, true) || View::press(pressed);
  }

  std::vector<std::string_view> hints() const override {
    return {"Enter",  "open", "a",    "annotate", "t d y", "zoom", "/",
            "search", "s",    "sort", "g",        "flame", "q",    "quit"};
  }

 private:
  void bind_folding() {
    const auto fold = [this](std::size_t (Folding::*how)(std::size_t)) {
      return [this, how] {
        if (count() != 0) scroller_.move_to((folding_.*how)(scroller_.cursor()));
      };
    };
    bind({{{}, "↑ ↓ ← →", "Move, as do PgUp, PgDn, Space, Home and End"},
          {{key::enter},
           "Enter",
           "Open or close the line, or else show its menu",
           [this, toggle = fold(&Folding::toggle)] { can_open() ? toggle() : show_menu(); }},
          {{'+'}, "+", "Open or close one level", fold(&Folding::toggle)},
          {{'e'}, "e", "Open or close all under the line", fold(&Folding::toggle_deeply)},
          {{'c'}, "c", "Close the row", fold(&Folding::close_row)},
          {{'E'}, "E", "Open all", fold(&Folding::open_all)},
          {{'C'}, "C", "Close all", fold(&Folding::close_all)},
          {{'m'}, "m", "Show the line's menu", [this] { show_menu(); }}});
  }

  void bind_shaping() {
    const auto changing = [this](void (*edit)(Query&)) {
      return [this, edit] { browser_.change(edit); };
    };
    bind(
        {{{'/'},
          "/",
          "Show only the functions whose names have some text",
          [this] { ask_search(); }},
         {{key::escape}, "Esc", "Undo the search or the last zoom", [this] { widen(); }},
         {{'g'}, "g", "Show the flame graph", [this] { browser_.open(make_flame_view(browser_)); }},
         {{'s'}, "s", "Change the sort keys", [this] { ask_keys(); }},
         {{'T'},
          "T",
          "Show the keys as a hierarchy, or side by side",
          [this] { toggle_hierarchy(); }},
         {{'A'},
          "A",
          "Charge samples to their callers too, or do not",
          [this] { toggle_children(); }},
         {{'I'}, "I", "Turn the call chains round", changing(invert_chains)},
         {{'n'}, "n", "Show or hide the numbers of samples", changing([](Query& query) {
            query.layout.show_samples = !query.layout.show_samples;
          })},
         {{'N'},
          "N",
          "Show long names whole, or without template arguments",
          [this] { lines_.toggle_whole_names(); }},
         {{'V'}, "V", "Show or hide the files of frames", [this] { lines_.toggle_files(); }},
         {{'L'}, "L", "Hide what is below a percentage", [this] { ask_limit(); }},
         {{'H'}, "H", "Hide or show the headings", [this] { shows_headings_ = !shows_headings_; }},
         {{'P'}, "P", "Write the lines to perf.hist.N", [this] { save(); }}});
  }

  std::size_t count() const { return folding_.lines().size(); }

  bool can_open() const {
    return count() != 0 &&
           folding_.sheet().node(folding_.lines()[scroller_.cursor()].node).can_open();
  }

  browsing::Subjects selected() const {
    if (count() == 0) return {};
    return folding_.sheet().subjects_of(folding_.lines()[scroller_.cursor()].node);
  }

  void show_menu() {
    auto items = subject_menu(browser_, selected());
    items.push_back({"Change the sort keys", [this] { ask_keys(); }});
    browser_.open(make_menu("Menu", std::move(items)));
  }

  void widen() {
    if (browser_.scene().query.focus.is_narrowed())
      return browser_.change([](Query& query) { query.focus.widen(); });
    browser_.open(make_menu("Quit?", {{"Yes", [this] { browser_.quit(); }}, {"No", [] {}}}));
  }

  void ask_search() {
    browser_.open(make_prompt({"Functions with", "", [this](const std::string& text) {
                                 browser_.change([&](Query& query) { query.focus.search = text; });
                                 scroller_.move_to(0);
                               }}));
  }

  void ask_keys() {
    std::vector<std::string> names;
    for (const auto& provider : browser_.scene().source->recording().host().providers()) {
      if (provider.interface_id == std::string_view(PERFHOST_SORT_KEY_1) &&
          provider.problem == nullptr)
        names.emplace_back(provider.name);
    }
    std::ranges::sort(names);
    const auto accept = [this](const std::string& keys) {
      browser_.change([&](Query& query) {
        query.layout.sort = keys;
        // The keys of --fields would stay, and so would the widths of its columns.
        query.layout.fields.clear();
        query.style.widths.clear();
      });
    };
    const auto& typed = browser_.scene().query.layout.sort;
    const bool has_braces = typed.find('{') != std::string::npos;
    browser_.open(
        make_prompt({"Sort by", has_braces ? typed : folding_.sheet().keys(), accept, names}));
  }

  void ask_limit() {
    browser_.open(make_prompt(
        {"Hide what is below this percentage", "", [this](const std::string& text) {
           const double limit = text.empty() ? 0 : parse_number<double>(text);
           if (std::isnan(limit) || limit < 0 || limit > 100)
             throw Error("expected a number from 0 to 100");
           browser_.change([&](Query& query) {
             query.style.least_percent = limit;
             query.style.chains.threshold = limit != 0 ? limit : grouping::ChainStyle().threshold;
           });
         }}));
  }

  void toggle_hierarchy() {
    browser_.change([this](Query& query) {
      query.layout.hierarchy = !query.layout.hierarchy;
      if (!std::exchange(query.layout.fields, {}).empty())
        query.layout.sort = folding_.sheet().keys();
    });
  }

  void toggle_children() {
    if (!browser_.scene().source->recording().has_stacks())
      throw Error("The samples have no call stacks, which -g records");
    if (browser_.scene().query.layout.hierarchy) throw Error("A hierarchy has no Children column");
    browser_.change([](Query& query) { query.layout.children = !query.layout.children; });
  }

  static void invert_chains(Query& query) {
    auto& callers_first = query.style.chains.callers_first;
    callers_first = !callers_first.value_or(query.layout.children || query.layout.hierarchy);
  }

  void save() {
    lines_.fit_into(UINT16_MAX);
    std::vector<Line> all = {lines_.heading()};
    for (std::size_t line = 0, end = count(); line < end; ++line) all.push_back(lines_.line(line));
    browser_.say("Wrote " + save_lines("perf.hist", all));
  }

  Browser& browser_;
  Folding folding_;
  TableLines lines_{folding_};
  Scroller scroller_;
  bool shows_headings_ = true;
};

}  // namespace

std::unique_ptr<View> make_table_view(Browser& browser) {
  return std::make_unique<TableView>(browser);
}

}  // namespace perfhost::terminal
