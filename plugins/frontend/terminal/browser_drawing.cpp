// The lines of the browser that are the same in every view.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engine/query/browsing/sample_store.hpp"
#include "frontend/terminal/browser.hpp"

namespace perfhost::terminal {
namespace {

std::vector<std::string> describe_totals(const browsing::Scene& scene) {
  Weight total;
  for (const std::uint32_t event : scene.events().events)
    total += scene.source->sums().total_of(event);
  std::vector<std::string> parts = {with_commas(total.samples) + " samples"};
  if (const std::uint64_t lost = scene.source->recording().totals().lost_samples)
    parts.push_back(with_commas(lost) + " lost");
  parts.push_back("event count " + with_commas(total.period));
  return parts;
}

}  // namespace

void Browser::draw(Terminal& terminal) {
  const Area all = terminal.begin_picture();
  width_ = all.width;
  const auto focus = focus_line();
  Area inside = all.from_row(focus.empty() ? 1 : 2);
  --inside.height;
  if (inside.height > 0) current().view->draw(terminal, inside);
  terminal.draw(all, title_line(all.width), Style::bar);
  if (!focus.empty()) terminal.draw(all.row(1), focus);
  terminal.draw(all.row(all.height - 1), last_line());
  if (views_.back().view->is_overlay()) views_.back().view->draw(terminal, all);
  terminal.show_picture();
}

Line Browser::title_line(int width) const {
  const auto sets = scene_.event_sets();
  const std::size_t chosen = scene_.query.event_set;
  const Span title{" " + settings_.title + " ", Style::bar};
  auto status = settings_.feed != nullptr ? settings_.feed->status() : describe_totals(scene_);
  Line line = {title};
  for (std::size_t set = 0; set < sets.size(); ++set)
    line.push_back({" " + sets[set].name + " ", set == chosen ? Style::tab : Style::bar});
  const auto status_text = [&] { return fmt::format(" {}", fmt::join(status, " · ")); };
  if (sets.size() > 1 && width_of(line) + width_of(status.front()) + 2 > width) {
    line = {title,
            {fmt::format(" {} ", sets[chosen].name), Style::tab},
            {fmt::format(" {}/{} ", chosen + 1, sets.size()), Style::bar}};
  }
  const int room = width - width_of(line) - 1;
  while (status.size() > 1 && width_of(status_text()) > room) status.pop_back();
  line.push_back({pad_left(status_text(), room), Style::bar});
  return line;
}

Line Browser::focus_line() const {
  const auto& focus = scene_.query.focus;
  Line line;
  const auto add = [&](std::string text) {
    line.push_back({line.empty() ? " " : " › ", Style::faint});
    line.push_back({std::move(text), Style::accent});
  };
  if (focus.hides_kernel) add("without the kernel");
  if (focus.hides_user) add("without user space");
  for (const auto& zoom : focus.zooms) add(zoom.describe());
  if (!focus.search.empty()) add("names with '" + focus.search + "'");
  if (focus.is_narrowed()) {
    line.push_back(
        {scene_.query.style.relative ? "  (shares of this)" : "  (shares of all)", Style::faint});
  }
  return line;
}

Line Browser::last_line() {
  if (!message_.text.empty()) return {{" "}, message_};
  Line line = {{" ?", Style::strong}, {" help", Style::faint}};
  const auto hints = current().view->hints();
  for (std::size_t index = 0; index + 1 < hints.size(); index += 2) {
    line.push_back({fmt::format("  {}", hints[index]), Style::strong});
    line.push_back({fmt::format(" {}", hints[index + 1]), Style::faint});
    if (width_of(line) > width_) line.resize(line.size() - 2);
  }
  return line;
}

}  // namespace perfhost::terminal
