#pragma once

#include <perfhost/command.hpp>

#include "engine/capture/count/counting_run.hpp"
#include "engine/perfdata/feature_writer.hpp"
#include "event_choice.hpp"
#include "presenter.hpp"

namespace perfhost::counting {

// `stat`, and `stat record`, which also writes what it counts.
class CountingCommand {
 public:
  static constexpr auto arguments = "[COMMAND [ARGUMENT...]]";
  static constexpr auto examples =
      "perfhost stat -- make\n"
      "perfhost stat -r 5 -e task-clock,page-faults -- ./server";
  static constexpr bool is_everyday = true;

  explicit CountingCommand(bool records = false) : records_(records) {}

  void declare(Options& options);
  int run(const Invocation& invocation);

 private:
  void declare_timing(Options& options);
  void settle_request(const Invocation& invocation);
  perfdata::Features describe_recording(const Invocation& invocation) const;
  int run_all(const Invocation& invocation, Presenter& presenter,
              const std::function<void(const counts::Round&)>& on_total);
  std::string subject() const;
  bool counts_system() const;

  bool records_;
  std::string recording_path_ = "perf.data";
  EventChoice choice_;
  OutputOptions output_;
  capture::CountingRequest request_;
  kernel::Machine machine_ = kernel::Machine::from_environment();
  std::uint64_t repeats_ = 1;  // 0 is for ever.
  std::string control_;
  std::string before_;
  std::string after_;
  bool syncs_ = false;
  int verbosity_ = 0;
};

}  // namespace perfhost::counting
