// What the actions that read a recording share.
#pragma once

#include <perfhost/printer.hpp>

#include "runs.hpp"
#include "support/row_table.hpp"
#include "support/trace_source.hpp"

namespace perfhost::kwork {

struct Request {
  TraceSource source;
  NameSources names;
  Classes classes;
  std::vector<Range> cpus;
  std::string name;
  Range times;
  std::string format = "text";

  void declare(Options& options);
  bool admits_cpu(std::int32_t cpu) const;
  bool admits_name(const Work& work) const;
};

class Analysis {
 public:
  Analysis(const Host& host, const Request& request);

  // Visits the runs that the request chooses. Returns the time that it covers.
  Range read(const std::function<void(const Run&)>& visit);
  // The same with the threads' stays. Runs are cut to the request's time, and have any name.
  Range read_with_threads(const std::function<void(const Run&)>& visit);

  Profile profile() const { return recording_->profile(); }
  Printer& printer() { return printer_; }
  bool is_for_people() const { return request_.format == "text"; }

 private:
  Range read(bool wants_threads, const std::function<void(const Run&)>& visit);

  Host host_;
  const Request& request_;
  Printer printer_;
  std::unique_ptr<Recording> recording_;
  std::set<Work> works_;
};

std::string milliseconds_text(std::uint64_t nanoseconds);
std::string seconds_text(std::uint64_t nanoseconds);

// Throws for a key that is not among `known`.
void declare_sort(Options& options, std::vector<std::string>& keys, std::vector<std::string> known,
                  std::string help);

// The last columns of each table. People get one, in perf's form.
template <typename Row>
void add_work_columns(RowTable<Row>& table, bool is_for_people) {
  if (is_for_people) {
    table.column("name", "Kwork name", [](const Row& row) { return row.work->label(); });
    return;
  }
  table.column("class", "Class", [](const Row& row) { return name_of(row.work->kind); });
  table.column("name", "Name", [](const Row& row) { return row.work->name; });
  table.column("number", "Number", [](const Row& row) { return row.work->number; });
}

}  // namespace perfhost::kwork
