// The C++ side of analysis.h.
#pragma once

#include <perfhost/analysis.h>

#include <functional>
#include <optional>
#include <perfhost/filter.hpp>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/table.hpp>

namespace perfhost {

struct Grouping {
  std::string keys;
  bool children = false;
  bool relative = false;
};

struct NameSources {
  std::string root;
  std::string kernel_image;
  std::string kernel_symbols;

  void declare(Options& options) {
    options.value("symfs", root, "FOLDER", "Look for the recording's files under this folder");
    options.value("vmlinux", kernel_image, "FILE", "The kernel's ELF file");
    options.value("kallsyms", kernel_symbols, "FILE", "A copy of the kernel's /proc/kallsyms");
  }
};

// How to read a recording. See perfhost_open_request.
struct Reading {
  bool force = false;
  Filter filter = {};
  NameSources names = {};
  bool inlines = true;
  std::uint32_t most_frames = 0;  // 0 for all.
  bool any_order = false;
  std::optional<std::string> itrace = {};
};

class Recording {
 public:
  // An empty path is a pipe on standard input if there is one, or perf.data.
  Recording(const Host& host, const std::string& path, const Reading& reading = {})
      : analysis_(host.load<perfhost_analysis>(PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME).table) {
    const auto filter = reading.filter.view();
    auto request = sized<perfhost_open_request>();
    request.force = reading.force ? 1 : 0;
    request.no_inlines = reading.inlines ? 0 : 1;
    request.most_frames = reading.most_frames;
    request.any_order = reading.any_order ? 1 : 0;
    request.path = path.empty() ? nullptr : path.c_str();
    request.filter = &filter;
    request.root = reading.names.root.c_str();
    request.kernel_image = reading.names.kernel_image.c_str();
    request.kernel_symbols = reading.names.kernel_symbols.c_str();
    request.itrace = reading.itrace ? reading.itrace->c_str() : nullptr;
    check(analysis_.open(host.get(), &request, &recording_));
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { analysis_.close(recording_); }

  Profile profile() const { return Profile(analysis_.profile(recording_)); }

  // The next batch, valid until the next call, or nothing at the end.
  std::optional<Samples> read() {
    auto batch = sized<perfhost_samples>();
    check(analysis_.read(recording_, &batch));
    return batch.count != 0 ? std::optional(Samples(&batch)) : std::nullopt;
  }

  void group(const Grouping& grouping, std::function<void(const Table&)> visit) {
    auto request = sized<perfhost_group_request>();
    request.children = grouping.children ? 1 : 0;
    request.keys = grouping.keys.empty() ? nullptr : grouping.keys.c_str();
    request.relative = grouping.relative ? 1 : 0;
    check(analysis_.group(
        recording_, &request, &visit, [](void* visitor, const perfhost_table* table) {
          return guarded([&] { (*static_cast<decltype(visit)*>(visitor))(Table(table)); });
        }));
  }

 private:
  perfhost_analysis analysis_;
  perfhost_recording* recording_ = nullptr;
};

}  // namespace perfhost
