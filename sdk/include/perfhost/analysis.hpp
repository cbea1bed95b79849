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
  std::optional<std::string> chains = {};  // As for `report -g`. Empty text is its default.
};

// A command's own samples, each with a value for every measure.
class MeasuredSamples {
 public:
  struct Measure {
    std::string name;
    std::string heading;
    std::vector<std::uint64_t> values = {};
  };

  explicit MeasuredSamples(std::vector<Measure> measures) : measures_(std::move(measures)) {}

  void add(const Sample& sample, std::initializer_list<std::uint64_t> values) {
    if (values.size() != measures_.size()) throw Error("a sample needs a value for each measure");
    for (const auto* value = values.begin(); auto& measure : measures_)
      measure.values.push_back(*value++);
    events_.push_back(sample.event);
    threads_.push_back(sample.thread);
    locations_.push_back(sample.location);
    stacks_.push_back(sample.stack);
    cpus_.push_back(sample.cpu);
    times_.push_back(sample.time);
    periods_.push_back(sample.period);
    ips_.push_back(sample.ip);
  }

  const std::vector<Measure>& measures() const { return measures_; }

  perfhost_samples columns() const {
    auto all = sized<perfhost_samples>();
    all.count = static_cast<std::uint32_t>(events_.size());
    all.event = events_.data();
    all.thread = threads_.data();
    all.location = locations_.data();
    all.stack = stacks_.data();
    all.cpu = cpus_.data();
    all.time = times_.data();
    all.period = periods_.data();
    all.ip = ips_.data();
    return all;
  }

 private:
  std::vector<Measure> measures_;
  std::vector<std::uint32_t> events_, threads_, locations_, stacks_;
  std::vector<std::int32_t> cpus_;
  std::vector<std::uint64_t> times_, periods_, ips_;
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
  bool merges_cores = false;
  bool wants_changes = false;
  bool wants_sums = false;
};

class Recording {
 public:
  // An empty path is a pipe on standard input if there is one, or perf.data.
  Recording(const Host& host, const std::string& path, const Reading& reading = {})
      : Recording(host, reading, [&](perfhost_open_request& request, perfhost_recording** opened) {
          request.path = path.empty() ? nullptr : path.c_str();
          return analysis_.open(host.get(), &request, opened);
        }) {}

  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { analysis_.close(recording_); }

  Profile profile() const { return Profile(analysis_.profile(recording_)); }

  // The next batch, valid until the next call, or nothing at the end.
  std::optional<Samples> read() {
    auto batch = sized<perfhost_samples>();
    check(analysis_.read(recording_, &batch));
    return batch.count != 0 || batch.change_count != 0 ? std::optional(Samples(&batch))
                                                       : std::nullopt;
  }

  void sum_in_slots(const TimeSlots& slots) {
    if (analysis_.sum_in_slots != nullptr)
      check(analysis_.sum_in_slots(recording_, slots.start, slots.width));
  }

  using Visit = std::function<void(const Table&)>;

  void group(const Grouping& grouping, Visit visit) {
    const auto request = request_for(grouping);
    check(analysis_.group(recording_, &request, &visit, call_visit));
  }

  void group(const Grouping& grouping, const MeasuredSamples& samples, Visit visit) {
    std::vector<perfhost_measure> measures;
    std::vector<const perfhost_measure*> pointers;
    measures.reserve(samples.measures().size());
    for (const auto& [name, heading, values] : samples.measures()) {
      measures.push_back({sizeof(perfhost_measure), name.c_str(), heading.c_str(), values.data()});
      pointers.push_back(&measures.back());
    }
    const auto columns = samples.columns();
    const perfhost_measured_samples flat{sizeof(flat), static_cast<std::uint32_t>(measures.size()),
                                         pointers.data(), &columns};
    const auto request = request_for(grouping);
    check(provided(analysis_.group_measured)(recording_, &request, &flat, &visit, call_visit));
  }

  void write_spans(const std::string& path, const std::vector<std::string>& events,
                   std::span<const perfhost_span> spans) {
    const auto names = detail::pointers_then_null(events);
    const perfhost_span_recording content{sizeof(content), path.c_str(), names.data(), spans.data(),
                                          spans.size()};
    check(provided(analysis_.write_spans)(recording_, &content));
  }

 protected:
  using Open = std::function<perfhost_status(perfhost_open_request&, perfhost_recording**)>;

  Recording(const Host& host, const Reading& reading, const Open& open)
      : analysis_(host.load<perfhost_analysis>(PERFHOST_ANALYSIS_1, PERFHOST_ANALYSIS_NAME).table) {
    const auto filter = reading.filter.view();
    auto request = sized<perfhost_open_request>();
    request.force = reading.force ? 1 : 0;
    request.no_inlines = reading.inlines ? 0 : 1;
    request.most_frames = reading.most_frames;
    request.any_order = reading.any_order ? 1 : 0;
    request.filter = &filter;
    request.root = reading.names.root.c_str();
    request.kernel_image = reading.names.kernel_image.c_str();
    request.kernel_symbols = reading.names.kernel_symbols.c_str();
    request.itrace = reading.itrace ? reading.itrace->c_str() : nullptr;
    request.merges_cores = reading.merges_cores ? 1 : 0;
    request.wants_changes = reading.wants_changes ? 1 : 0;
    request.wants_sums = reading.wants_sums ? 1 : 0;
    check(open(request, &recording_));
  }

  perfhost_recording* get() const { return recording_; }

 private:
  static perfhost_group_request request_for(const Grouping& grouping) {
    auto request = sized<perfhost_group_request>();
    request.children = grouping.children ? 1 : 0;
    request.keys = grouping.keys.empty() ? nullptr : grouping.keys.c_str();
    request.relative = grouping.relative ? 1 : 0;
    request.chains = grouping.chains ? grouping.chains->c_str() : nullptr;
    return request;
  }

  static perfhost_status call_visit(void* visitor, const perfhost_table* table) {
    return guarded([&] { (*static_cast<Visit*>(visitor))(Table(table)); });
  }

  perfhost_analysis analysis_;
  perfhost_recording* recording_ = nullptr;
};

}  // namespace perfhost
