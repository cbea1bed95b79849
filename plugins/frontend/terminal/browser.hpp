#pragma once

#include "engine/query/annotation/listing_style.hpp"
#include "engine/query/browsing/live_feed.hpp"
#include "frontend/terminal/view.hpp"

namespace perfhost::terminal {

struct BrowserSettings {
  std::string title;
  annotation::ListingStyle listing;
  browsing::LiveFeed* feed = nullptr;  // Prepared for the first scene.
  std::string awaited_function;        // It is annotated as soon as it has samples.
};

// The stack of views, the scene that they share, and the keys that work in all of them.
class Browser {
 public:
  // It starts with the table. The terminal is not touched before `run`.
  Browser(browsing::Scene scene, BrowserSettings settings);
  void run();

  const browsing::Scene& scene() const { return scene_; }
  BrowserSettings& settings() { return settings_; }

  // Each throws if the view cannot show what it is asked to, and nothing has then changed.
  void open(std::unique_ptr<View> view);
  void change(const std::function<void(browsing::Query&)>& edit);

  // Until the next key.
  void say(std::string message, Style style = Style::accent);
  void quit() { is_over_ = true; }

 private:
  struct OpenView {
    std::unique_ptr<View> view;
    std::uint64_t version;  // Of the scene that it has loaded.
  };

  std::vector<Binding> make_bindings();
  OpenView& current();  // The highest that is no overlay.
  void load(OpenView& open);
  void prepare_feed();
  void take_news();
  void press(Key pressed);
  void attempt(const std::function<void()>& action);
  void show_help();
  void show_header();

  void draw(Terminal& terminal);
  Line title_line(int width) const;
  Line focus_line() const;
  Line last_line();

  browsing::Scene scene_;
  BrowserSettings settings_;
  std::vector<Binding> bindings_;
  std::vector<OpenView> views_;
  std::uint64_t version_ = 1;
  Span message_;
  int width_ = 80;
  bool is_over_ = false;
};

}  // namespace perfhost::terminal
