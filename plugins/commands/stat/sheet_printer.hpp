#pragma once

#include <cstdio>
#include <memory>
#include <perfhost/host.hpp>

#include "engine/capture/count/sheet.hpp"
#include "os/workload.hpp"

namespace perfhost::counting {

// What is known of a whole measurement, beside its counts.
struct Overview {
  std::string subject;          // Such as "'ls -l'" or "process id '12'".
  std::vector<double> seconds;  // For each run.
  std::optional<kernel::CpuTimes> times;
  std::vector<std::string> notes;
};

struct Style {
  std::FILE* file = stderr;
  bool metrics_only = false;
  bool groups_digits = true;
  bool lists_runs = false;
  bool clears_screen = false;
  bool labels_summary = true;
  bool shows_cgroups = false;
};

class SheetPrinter {
 public:
  virtual ~SheetPrinter() = default;
  virtual void print_interval(const counts::Sheet& sheet) = 0;
  virtual void print_total(const counts::Sheet& sheet, const Overview& overview) = 0;
  virtual void finish() {}
};

std::unique_ptr<SheetPrinter> make_text_printer(const Style& style);
std::unique_ptr<SheetPrinter> make_separated_printer(const Style& style, std::string separator);
std::unique_ptr<SheetPrinter> make_json_printer(const Style& style);
std::unique_ptr<SheetPrinter> make_table_printer(const Style& style, const Host& host,
                                                 std::string format);

}  // namespace perfhost::counting
