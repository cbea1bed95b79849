#include "frontend/terminal/browser.hpp"

#include <algorithm>
#include <chrono>

#include "engine/query/browsing/listing.hpp"
#include "engine/query/browsing/sample_store.hpp"
#include "frontend/terminal/dialogs.hpp"
#include "frontend/terminal/profile_views.hpp"
#include "frontend/workflows/reading.hpp"

namespace perfhost::terminal {

using browsing::Query;

Browser::Browser(browsing::Scene scene, BrowserSettings settings)
    : scene_(std::move(scene)), settings_(std::move(settings)), bindings_(make_bindings()) {
  follow_locale();
  open(make_table_view(*this));
}

std::vector<Binding> Browser::make_bindings() {
  const auto step_event = [this](bool goes_back) {
    const std::size_t count = scene_.event_sets().size();
    if (count == 1) return say("There is no other event");
    change([&](Query& query) { (query.event_set += goes_back ? count - 1 : 1) %= count; });
  };
  const auto toggle = [this](bool browsing::Focus::* flag) {
    return
        [this, flag] { change([&](Query& query) { query.focus.*flag = !(query.focus.*flag); }); };
  };
  std::vector<Binding> all = {
      {{key::tab}, "Tab", "Show the next event", [=] { step_event(false); }},
      {{key::back_tab}, "Shift-Tab", "Show the previous event", [=] { step_event(true); }},
      {{'K'}, "K", "Hide or show the kernel", toggle(&browsing::Focus::hides_kernel)},
      {{'U'}, "U", "Hide or show user space", toggle(&browsing::Focus::hides_user)}};
  if (auto* feed = settings_.feed) {
    all.push_back({{'f'}, "f", "Pause or resume sampling", [feed] { feed->toggle_pause(); }});
    all.push_back({{'z'}, "z", "Let old samples fade, or drop them at each refresh", [feed] {
                     feed->toggle_zeroing();
                   }});
  } else {
    all.push_back(
        {{'i'}, "i", "Show where and how the recording was made", [this] { show_header(); }});
  }
  all.push_back({{'?', 'h', key::f1}, "? h F1", "Show this help", [this] { show_help(); }});
  all.push_back({{'q', key::control('C')}, "q Ctrl-C", "Go back, or quit", [this] {
                   current().view->close();
                 }});
  return all;
}

Browser::OpenView& Browser::current() {
  return *std::find_if(views_.rbegin(), views_.rend(),
                       [](const OpenView& open) { return !open.view->is_overlay(); });
}

void Browser::load(OpenView& open) {
  if (std::exchange(open.version, version_) != version_) open.view->load();
}

void Browser::open(std::unique_ptr<View> view) {
  view->load();
  views_.push_back({std::move(view), version_});
}

void Browser::prepare_feed() {
  if (settings_.feed != nullptr) settings_.feed->prepare_for(scene_.layout());
}

void Browser::change(const std::function<void(Query&)>& edit) {
  const auto before = scene_.query;
  try {
    edit(scene_.query);
    prepare_feed();
    ++version_;
    load(current());
  } catch (...) {
    scene_.query = before;
    prepare_feed();
    throw;
  }
}

void Browser::say(std::string message, Style style) { message_ = {std::move(message), style}; }

void Browser::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::runtime_error& error) {
    auto lines = wrap(error.what(), std::max(width_ - 8, 20));
    if (lines.size() > 1) return open(make_page("That did not work", std::move(lines)));
    say(error.what(), Style::problem);
  }
}

void Browser::run() {
  Terminal terminal;
  auto* feed = settings_.feed;
  auto advanced = std::chrono::steady_clock::now();
  while (!is_over_ && !views_.empty() && (feed == nullptr || !feed->is_interrupted())) {
    attempt([this] { load(current()); });
    draw(terminal);
    const Key pressed = terminal.read_key(
        feed != nullptr ? std::optional(browsing::LiveFeed::interval) : std::nullopt);
    if (pressed == key::hangup) return;
    if (pressed != key::none) attempt([&] { press(pressed); });
    std::erase_if(views_, [](const OpenView& open) { return open.view->is_closed(); });
    // By the clock, since the wait never runs out while a key repeats.
    const auto now = std::chrono::steady_clock::now();
    if (feed == nullptr || now - advanced < browsing::LiveFeed::interval) continue;
    advanced = now;
    if (feed->advance()) attempt([this] { take_news(); });
  }
}

void Browser::take_news() {
  scene_.source = settings_.feed->samples();
  ++version_;
  if (settings_.awaited_function.empty() || views_.size() != 1) return;
  if (const auto function = find_hottest_function(scene_, settings_.awaited_function)) {
    settings_.awaited_function.clear();
    open(make_listing_view(*this, *function));
  }
}

void Browser::press(Key pressed) {
  message_ = {};
  auto& view = *views_.back().view;
  if (!view.press(pressed) && !view.is_overlay()) run_binding(bindings_, pressed);
}

void Browser::show_help() {
  const auto& own = current().view->bindings();
  std::vector<Line> lines;
  const auto add = [&](const Binding& binding) {
    lines.push_back({{fit(binding.label, 12), Style::accent}, {std::string(binding.help)}});
  };
  const auto is_overridden = [&](const Binding& common) {
    return std::ranges::any_of(own, [&](const Binding& each) {
      return std::ranges::count(each.keys, common.keys.front()) != 0;
    });
  };
  std::ranges::for_each(own, add);
  for (const auto& common : bindings_) {
    if (!is_overridden(common)) add(common);
  }
  open(make_page("Keys", std::move(lines)));
}

void Browser::show_header() {
  open(
      make_page("Header", wrap(frontend::describe_header(scene_.source->recording()), width_ - 4)));
}

}  // namespace perfhost::terminal
