#include "engine/perfdata/format.hpp"
#include "frontend/terminal/profile_views.hpp"

namespace perfhost::terminal {
namespace {

using browsing::Query;
using browsing::Subject;
using browsing::Subjects;

void zoom_in(Browser& browser, const Subject& subject) {
  browser.change([&](Query& query) { query.focus.zoom_in(subject); });
}

void zoom_out(Browser& browser, Subject::Kind kind) {
  browser.change([&](Query& query) { query.focus.zoom_out(kind); });
}

// A function has others on its stacks, and their key moves the zoom. The rest have no neighbours.
void toggle_zoom(Browser& browser, Subject::Kind kind, const std::optional<Subject>& subject,
                 const std::string& keys) {
  const auto* zoom = browser.scene().query.focus.zoom_like(kind);
  if (zoom != nullptr &&
      (kind != Subject::Kind::function || !subject || subject->name == zoom->name))
    return zoom_out(browser, kind);
  if (!subject) throw Error("Select a row with the key " + keys + " (s changes the keys)");
  zoom_in(browser, *subject);
}

void toggle_kernel_zoom(Browser& browser) {
  const std::string name(kernel::kernel_name);
  const auto* zoom = browser.scene().query.focus.zoom_like(Subject::Kind::file);
  if (zoom != nullptr && zoom->path == name) return zoom_out(browser, Subject::Kind::file);
  zoom_in(browser, {Subject::Kind::file, name, name});
}

void annotate(Browser& browser, const std::optional<Subject>& function) {
  if (!function) throw Error("Select a row with the key symbol (s changes the keys)");
  browser.open(make_listing_view(browser, *function));
}

}  // namespace

std::vector<Binding> subject_bindings(Browser& browser, const std::function<Subjects()>& selected) {
  const auto toggle_shares = [&browser] {
    browser.change([](Query& query) { query.style.relative = !query.style.relative; });
    browser.say(browser.scene().query.style.relative ? "Shares are of what passes the filters"
                                                     : "Shares are of all samples");
  };
  return {
      {{'a'},
       "a",
       "Annotate the function",
       [&browser, selected] { annotate(browser, selected().function); }},
      {{'t'},
       "t",
       "Zoom into the thread or command, or out",
       [&browser, selected] {
         toggle_zoom(browser, Subject::Kind::thread, selected().thread, "comm or pid");
       }},
      {{'d'},
       "d",
       "Zoom into the file, or out",
       [&browser, selected] { toggle_zoom(browser, Subject::Kind::file, selected().file, "dso"); }},
      {{'y'},
       "y",
       "Zoom into the stacks that have the function, or out",
       [&browser, selected] {
         toggle_zoom(browser, Subject::Kind::function, selected().function, "symbol");
       }},
      {{'k'}, "k", "Zoom into the kernel, or out", [&browser] { toggle_kernel_zoom(browser); }},
      {{'F'}, "F", "Show shares of all samples, or of the zoom", toggle_shares}};
}

std::vector<MenuItem> subject_menu(Browser& browser, const Subjects& subjects) {
  std::vector<MenuItem> items;
  if (const auto& function = subjects.function)
    items.push_back(
        {"Annotate " + function->name, [&browser, function] { annotate(browser, function); }});
  const auto& focus = browser.scene().query.focus;
  for (const auto& subject : {subjects.thread, subjects.file, subjects.function}) {
    if (!subject) continue;
    const auto* zoom = focus.zoom_like(subject->kind);
    if (zoom != nullptr && zoom->describe() == subject->describe()) continue;
    items.push_back({"Zoom into " + subject->describe(),
                     [&browser, chosen = *subject] { zoom_in(browser, chosen); }});
  }
  for (const auto& zoom : focus.zooms) {
    items.push_back({"Zoom out of " + zoom.describe(),
                     [&browser, kind = zoom.kind] { zoom_out(browser, kind); }});
  }
  return items;
}

}  // namespace perfhost::terminal
