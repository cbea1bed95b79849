// The C++ side of capture.h.
#pragma once

#include <perfhost/capture.h>

#include <perfhost/analysis.hpp>
#include <string>
#include <vector>

namespace perfhost {

struct Target {
  std::vector<std::string> command = {};
  std::string pids = {};
  std::string tids = {};
  std::string cpus = {};
  bool is_system_wide = false;

  void declare(Options& options) {
    options.value("pid,p", pids, "PID[,...]", "These running processes");
    options.value("tid,t", tids, "TID[,...]", "These running threads");
    options.flag("all-cpus,a", is_system_wide, "The whole system");
    options.value("cpu,C", cpus, "LIST", "All that runs on these CPUs, such as 0-3,8");
  }
};

struct Sampling {
  Target target;
  std::string events = {};
  std::string call_graph = {};
  std::uint64_t frequency = 0;
  std::uint64_t period = 0;
  bool records_switches = false;
};

namespace detail {

inline perfhost_capture capture_of(const Host& host) {
  return host.load<perfhost_capture>(PERFHOST_CAPTURE_1, PERFHOST_ANALYSIS_NAME).table;
}

inline const char* or_null(const std::string& text) {
  return text.empty() ? nullptr : text.c_str();
}

inline perfhost_status with_target(const Target& target, const auto& use) {
  const auto command = pointers_then_null(target.command);
  const perfhost_target flat{sizeof(flat),         target.is_system_wide ? 1U : 0U,
                             or_null(target.pids), or_null(target.tids),
                             or_null(target.cpus), command.data()};
  return use(&flat);
}

}  // namespace detail

// Samples that are read as they are taken.
class LiveRecording : public Recording {
 public:
  LiveRecording(const Host& host, const Sampling& sampling, const Reading& reading = {})
      : Recording(host, reading,
                  [&](perfhost_open_request& how, perfhost_recording** opened) {
                    return detail::with_target(sampling.target, [&](const perfhost_target* target) {
                      const perfhost_sampling_request request{sizeof(request),
                                                              sampling.records_switches ? 1U : 0U,
                                                              target,
                                                              detail::or_null(sampling.events),
                                                              detail::or_null(sampling.call_graph),
                                                              sampling.frequency,
                                                              sampling.period};
                      return detail::capture_of(host).sample(host.get(), &request, &how, opened);
                    });
                  }),
        capture_(detail::capture_of(host)) {}

  int exit_status() const { return capture_.exit_status(get()); }

 private:
  perfhost_capture capture_;
};

using Count = perfhost_count;

class Counters {
 public:
  Counters(const Host& host, const std::string& events, const Target& target)
      : capture_(detail::capture_of(host)) {
    check(detail::with_target(target, [&](const perfhost_target* flat) {
      return capture_.open_counters(host.get(), events.c_str(), flat, &counters_);
    }));
  }
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters() { capture_.close_counters(counters_); }

  std::vector<Count> read() const {
    std::vector<Count> all;
    check(capture_.read_counters(counters_, &all, [](void* list, const perfhost_count* count) {
      return guarded([&] { static_cast<decltype(all)*>(list)->push_back(received(count)); });
    }));
    return all;
  }

 private:
  perfhost_capture capture_;
  perfhost_counters* counters_ = nullptr;
};

}  // namespace perfhost
