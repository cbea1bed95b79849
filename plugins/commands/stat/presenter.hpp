#pragma once

#include <perfhost/options.hpp>

#include "engine/capture/count/summary.hpp"
#include "os/output_file.hpp"
#include "sheet_printer.hpp"

namespace perfhost::counting {

// The options that `stat`, `stat record` and `stat report` share.
struct OutputOptions {
  std::optional<counts::Aggregation> aggregation;
  counts::SummarySettings summary;
  Style style;
  std::optional<std::string> separator;
  bool json = false;
  std::string format = "text";
  std::string path;
  bool appends = false;
  std::optional<int> descriptor;
  bool sums_intervals = false;
  bool quiet = false;

  void declare(Options& options);
  void declare_path(Options& options);
};

// Turns rounds into sheets, and prints them where and how the user asked.
class Presenter {
 public:
  Presenter(const Host& host, kernel::Machine machine, OutputOptions options,
            std::vector<events::Metric> metrics = {});

  // Shows what was counted since the previous call.
  void show_interval(const counts::Setup& setup, const counts::Round& round);

  void add_run(const counts::Setup& setup, const counts::Round& total);
  // Shows the mean of the runs, and forgets them. `explains` says why events are not supported.
  void show_total(Overview overview, bool explains);

  void finish();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open_output();
  void publish();
  counts::Sheet to_print(const counts::Sheet& sheet) const;
  std::vector<std::string> notes_on(const counts::Sheet& sheet, bool explains) const;
  void check_metrics(const counts::Sheet& sheet);
  bool is_for_people() const {
    return !options_.separator && !options_.json && options_.format == "text";
  }

  Host host_;
  kernel::Machine machine_;
  OutputOptions options_;
  std::vector<events::Metric> metrics_;
  std::optional<kernel::OutputFile> file_;  // Of -o.
  std::unique_ptr<std::FILE, Closer> log_;  // Of --log-fd.
  std::unique_ptr<SheetPrinter> printer_;
  counts::Summary runs_;
  std::vector<double> seconds_;
  counts::Round previous_;
  bool has_checked_metrics_ = false;
};

}  // namespace perfhost::counting
