#include <fmt/format.h>

#include <perfhost/command.hpp>
#include <utility>

#include "engine/query/browsing/listing.hpp"
#include "engine/query/browsing/loaded_recording.hpp"
#include "engine/query/grouping/key_set.hpp"
#include "engine/sources/stored/store_source.hpp"
#include "frontend/terminal/profile_views.hpp"
#include "frontend/workflows/browser.hpp"
#include "frontend/workflows/reading.hpp"
#include "plain_tables.hpp"

namespace perfhost {

namespace {

using frontend::AnnotateRequest;
using frontend::ReportRequest;

std::shared_ptr<browsing::LoadedRecording> open(const Host& host, frontend::InputOptions& input,
                                                frontend::ListingOptions& listing) {
  if (input.header || input.header_only) throw UsageError("the key i shows the header");
  terminal::require_terminal();
  input.settings.ordered_samples = false;
  input.settings.progress = !input.quiet;
  listing.settle(input.settings);
  auto loaded = std::make_shared<browsing::LoadedRecording>(
      [&] { return frontend::open_recording(host, input.path, input.force, input.settings); });
  if (auto* store = sources::store_of(loaded->recording().source())) store->keep_what_fits();
  return loaded;
}

// A store sums away all that no key has asked for by the time that it is read.
void prepare_store(query::Recording& recording, const grouping::Layout& layout) {
  auto* store = sources::store_of(recording.source());
  if (store == nullptr) return;
  const grouping::KeySet asking(layout.keys, recording);
  if (std::ranges::count(layout.keys, "time", &grouping::KeyProvider::name) != 0)
    store->keep_times();
}

void show(const browsing::Scene& scene, const annotation::ListingStyle& listing, bool is_quiet,
          const std::function<void(terminal::Browser&)>& start) {
  auto& recording = scene.source->recording();
  const auto& name = recording.name();
  terminal::BrowserSettings settings{.title = name.substr(name.rfind('/') + 1)};
  settings.listing = listing;
  terminal::Browser browser(scene, settings);
  // The browser hides these warnings until it ends, so it repeats the first.
  recording.conclude();
  if (const auto warnings = recording.totals().damage; !warnings.empty() && !is_quiet)
    browser.say(warnings.front(), terminal::Style::problem);
  start(browser);
  browser.run();
}

void browse_report(const Host& host, ReportRequest& request) {
  request.input.settings.keeps_rejected = true;
  const auto loaded = open(host, request.input, request.listing);
  prepare_store(loaded->recording(), request.tables.fit_recording(loaded->recording()));
  loaded->read();
  if (loaded->sums().weights().empty()) {
    loaded->recording().conclude();
    return host.warn(loaded->recording().name() + " has no samples");
  }
  // As a search, the user can undo it.
  const browsing::Focus focus{.search = std::exchange(request.tables.style().symbol_part, {})};
  show({loaded, {request.tables.layout_request(), request.tables.style(), focus}}, request.listing,
       request.input.quiet, [](terminal::Browser&) {});
}

// It also chooses the first event that has the function.
browsing::Subject find_function(browsing::Scene& scene, const std::string& symbol) {
  const std::size_t count = scene.event_sets().size();
  auto& set = scene.query.event_set;
  const std::size_t first = set;
  for (const auto match : {browsing::Match::exact, browsing::Match::or_short_form}) {
    for (set = first; set < count; ++set) {
      if (auto function = find_hottest_function(scene, symbol, match)) return *function;
    }
  }
  auto& recording = scene.source->recording();
  recording.conclude();
  throw Error(fmt::format("{} has no samples in a function{}", recording.name(),
                          symbol.empty() ? "" : " named '" + symbol + "'"));
}

void browse_code(const Host& host, AnnotateRequest& request) {
  const auto loaded = open(host, request.input, request.listing);
  loaded->read();
  browsing::Scene scene{
      loaded,
      {.layout = {.sort = "dso,symbol", .branches = false},
       .style = {.least_percent = request.least_percent, .groups_events = request.groups_events}}};
  const auto function = find_function(scene, request.symbol);
  show(scene, request.listing, request.input.quiet, [&](terminal::Browser& browser) {
    try {
      browser.open(make_listing_view(browser, function, true));
    } catch (const Error& error) {
      if (!request.symbol.empty()) throw;
      browser.say(error.what(), terminal::Style::problem);  // The list has other functions.
    }
  });
}

struct BrowseReport {
  static constexpr auto takes_options_of = "sort-key/1,stack-filter/1";
  static constexpr auto examples = "perfhost browse -i perf.data";

  void declare(Options& options) {
    request.declare(options);
    request.listing.declare_code(options);
  }

  int run(const Invocation& invocation) {
    browse_report(invocation.host, request);
    return 0;
  }

  ReportRequest request;
};

struct BrowseCode {
  static constexpr auto arguments = "[SYMBOL]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto examples = "perfhost browse annotate find_product";

  void declare(Options& options) { request.declare(options); }

  int run(const Invocation& invocation) {
    request.take_symbol(invocation.arguments);
    browse_code(invocation.host, request);
    return 0;
  }

  AnnotateRequest request;
};

constexpr frontend::BrowserTable browser{
    sizeof(frontend::BrowserTable), [] { return terminal::terminal_problem().empty(); },
    [](const perfhost_host* host, ReportRequest& request) {
      return guarded([&] { browse_report(Host(host), request); });
    },
    [](const perfhost_host* host, AnnotateRequest& request) {
      return guarded([&] { browse_code(Host(host), request); });
    }};

constexpr TableBrowser table_browser{
    sizeof(TableBrowser), [] { return guarded([] { terminal::require_terminal(); }); },
    [](const BrowsedTables* tables) { return guarded([&] { terminal::browse_tables(*tables); }); }};

}  // namespace

}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::BrowseReport>(
                    "browse", "Explore a recording, as report does on a terminal"),
                perfhost::command<perfhost::BrowseCode>(
                    "browse annotate", "Explore a recording, starting in the code of a function"),
                perfhost::Provider<perfhost::frontend::BrowserTable>{
                    perfhost::frontend::browser_interface, perfhost::frontend::browser_name,
                    "The browser of report and annotate", perfhost::browser},
                perfhost::Provider<perfhost::TableBrowser>{
                    perfhost::table_browser_interface, perfhost::table_browser_name,
                    "The browser of c2c report", perfhost::table_browser})
