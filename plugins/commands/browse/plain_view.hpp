#pragma once

#include <perfhost/table.hpp>

#include "frontend/terminal/view.hpp"

namespace perfhost::terminal {

// Any table, under its caption. A row's call chains unfold below it. It keeps a copy of the text.
class PlainView : public View {
 public:
  explicit PlainView(const Table& table);

  void draw(Terminal& terminal, Area area) override;
  bool press(Key pressed) override { return scroller_.press(pressed, true); }

  std::optional<std::uint32_t> selected_row() const;
  bool has_chains() const;
  void toggle_chains();
  void show_all_chains(bool shows);

 private:
  struct Row {
    std::string text;
    Style style = Style::plain;
    std::vector<std::string> frames;
    bool is_open = false;
  };
  struct Place {
    std::uint32_t row;
    std::optional<std::size_t> frame;
  };

  void add_column(const Column& column);
  void add_chains(const Table& table, const Table& chains);
  void lay_out();
  Line line_at(const Place& place) const;

  std::string caption_;
  std::string heading_ = "  ";
  std::vector<Row> rows_;
  std::vector<Place> places_;  // One for each line.
  Scroller scroller_;
};

}  // namespace perfhost::terminal
