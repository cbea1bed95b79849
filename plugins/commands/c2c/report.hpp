#pragma once

#include <perfhost/command.hpp>
#include <perfhost/printer.hpp>

#include "support/table_browser.hpp"
#include "tables.hpp"

namespace perfhost::c2c {

class ReportCommand {
 public:
  static constexpr auto examples =
      "perfhost c2c report --stdio -c tid,iaddr\n"
      "perfhost c2c report -d rmt -NN";

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  void declare_lines(Options& options);
  void declare_display(Options& options);
  std::optional<TableBrowser> choose_browser(const Host& host) const;
  LineChoice choose_lines(const Profile& profile, const Counts& totals) const;
  void print(Printer& printer, const Tables& tables, const Counts& totals) const;

  std::string path_;
  Reading reading_{.any_order = true, .itrace = "Me"};  // One sample for each access of a trace.
  std::optional<Outcome> contended_;
  std::optional<std::uint64_t> line_size_;
  bool doubles_lines_ = false;
  bool shows_all_ = false;
  bool only_statistics_ = false;
  std::optional<bool> wants_browser_;
  std::optional<std::string> chains_;
  std::optional<std::string> format_;
  TableStyle style_;
};

}  // namespace perfhost::c2c
