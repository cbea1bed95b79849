#include "frontend/workflows/report.hpp"

#include <perfhost/command.hpp>

#include "frontend/workflows/browser.hpp"

namespace perfhost {

namespace {

using Display = frontend::DisplayOptions::Display;

class Report {
 public:
  static constexpr auto arguments = "[PART-OF-SYMBOL]";
  static constexpr auto flags = PERFHOST_COMMAND_MIXES_OPTIONS;
  static constexpr auto takes_options_of = frontend::ReportRequest::plugin_options;
  static constexpr auto examples =
      "perfhost report --stdio -g none\n"
      "perfhost report -s dso,symbol --no-children";
  static constexpr bool is_everyday = true;

  void declare(Options& options) {
    request_.declare(options);
    Options of_text;
    request_.declare_text(of_text);
    display_.include(options, Display::text, std::move(of_text));
    Options of_browser;
    request_.listing.declare_code(of_browser, "\n(in the browser)");
    display_.include(options, Display::browser, std::move(of_browser));
    display_.declare(options);
  }

  int run(const Invocation& invocation) {
    const auto& host = invocation.host;
    request_.take_symbol(invocation.arguments);
    if (const auto browser =
            frontend::choose_browser(host, display_, request_.input, "tui.report")) {
      check(browser->report(host.get(), request_));
    } else {
      display_.require_none_of_browser();
      frontend::print_report(host, request_);
    }
    return 0;
  }

 private:
  frontend::ReportRequest request_;
  frontend::DisplayOptions display_;
};

}  // namespace

}  // namespace perfhost

PERFHOST_PLUGIN(perfhost::command<perfhost::Report>("report", "Show where a recording's time went"))
