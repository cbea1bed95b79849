#include <fmt/format.h>

#include "frontend/options/table_options.hpp"
#include "engine/query/browsing/loaded_recording.hpp"
#include "engine/query/browsing/listing.hpp"
#include "handover.hpp"
#include "frontend/options/input_options.hpp"
#include "frontend/terminal/profile_views.hpp"

namespace perfhost {
namespace {

// What the two commands share.
class Browsing {
 protected:
  std::shared_ptr<browsing::LoadedRecording> open(const Host& host) {
    if (input_.header || input_.header_only) throw UsageError("the key i shows the header");
    if (const auto problem = terminal::terminal_problem(); !problem.empty())
      throw Error("cannot open the browser: " + problem, handover::unusable_terminal);
    input_.settings.ordered_samples = false;
    input_.settings.progress = !input_.quiet;
    settings_.listing.settle(input_.settings);
    return std::make_shared<browsing::LoadedRecording>(host, input_.open(), input_.settings);
  }

  void show(const browsing::Scene& scene, const std::function<void(terminal::Browser&)>& start) {
    auto& recording = scene.source->recording();
    const auto& name = recording.reader().input().name;
    settings_.title = name.substr(name.rfind('/') + 1);
    terminal::Browser browser(scene, settings_);
    // The browser hides these warnings until it ends, so it repeats the first.
    recording.conclude();
    if (const auto warnings = recording.reader().warnings(); !warnings.empty() && !input_.quiet)
      browser.say(warnings.front(), terminal::Style::problem);
    start(browser);
    browser.run();
  }

  frontend::InputOptions input_;
  terminal::BrowserSettings settings_;
};

class BrowseReport : Browsing {
 public:
  void declare(Options& options) {
    input_.declare(options, "cdSC");
    input_.declare_demangling(options);
    input_.declare_merging(options);
    view_.declare(options);
    settings_.listing.declare_code(options);
  }

  int run(const Invocation& invocation) {
    input_.settings.keeps_rejected = true;
    const auto kept = open(invocation.host);
    view_.fit_recording(kept->recording());
    kept->read();
    if (kept->sums().weights().empty()) {
      kept->recording().conclude();
      invocation.host.warn(kept->recording().reader().input().name + " has no samples");
      return 0;
    }
    show({kept, {view_.layout_request(), view_.style()}}, [](terminal::Browser&) {});
    return 0;
  }

 private:
  TableOptions view_;
};

class BrowseAnnotation : Browsing {
 public:
  static constexpr auto arguments = "[SYMBOL]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;

  void declare(Options& options) {
    input_.declare(options, "cdSC");
    options.value("symbol,s", symbol_, "NAME", "The function (default: the hottest)");
    options.value("percent-limit", query_.style.least_percent, "PERCENT",
                  "Leave functions with a lower share out of the list");
    options.flag("group", query_.style.groups_events,
                 "A column for each event (default for a recorded group)");
    settings_.listing.declare_all(options);
  }

  int run(const Invocation& invocation) {
    const auto& words = invocation.arguments;
    if (words.size() + (symbol_.empty() ? 0 : 1) > 1) throw UsageError("name only one symbol");
    if (!words.empty()) symbol_ = words.front();
    const auto kept = open(invocation.host);
    kept->read();
    browsing::Scene scene{kept, query_};
    const auto function = find_function(scene);
    show(scene, [&](terminal::Browser& browser) {
      try {
        browser.open(make_listing_view(browser, function, true));
      } catch (const Error& error) {
        if (!symbol_.empty()) throw;
        browser.say(error.what(), terminal::Style::problem);  // The list has other functions.
      }
    });
    return 0;
  }

 private:
  // It also chooses the first event that has the function.
  browsing::Subject find_function(browsing::Scene& scene) const {
    const std::size_t count = scene.event_sets().size();
    for (auto& set = scene.query.event_set; set < count; ++set) {
      if (auto function = find_hottest_function(scene, symbol_)) return *function;
    }
    auto& recording = scene.source->recording();
    recording.conclude();
    throw Error(fmt::format("{} has no samples in a function{}", recording.reader().input().name,
                            symbol_.empty() ? "" : " named '" + symbol_ + "'"));
  }

  std::string symbol_;
  browsing::Query query_{.layout = {.sort = "dso,symbol", .branches = false},
                         .style = {.groups_events = std::nullopt}};
};

}  // namespace
}  // namespace perfhost

PERFHOST_PLUGIN(
    perfhost::command<perfhost::BrowseReport>("browse",
                                              "Explore a recording, as report does on a terminal"),
    perfhost::command<perfhost::BrowseAnnotation>("browse annotate",
                                                  "The same, starting in the code of a function"))
