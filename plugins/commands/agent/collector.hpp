#pragma once

#include "engine/capture/open/supervisor.hpp"
#include "engine/capture/output/name_keeper.hpp"
#include "engine/capture/sample/sampler.hpp"
#include "engine/capture/sample/time_order.hpp"
#include "parcel.hpp"
#include "process_cgroups.hpp"
#include "window_clock.hpp"

namespace perfhost::agent {

// Drains the kernel's buffers, and does all that must be done while a short process still runs. The
// events stay open throughout and each record goes into one parcel, so none is lost or doubled
// where a window or a generation ends.
class Collector {
 public:
  struct Setup {
    const kernel::Machine& machine;
    capture::Sampler& sampler;
    ProcessCgroups& cgroups;
    ParcelQueue& parcels;
    std::atomic<bool>& wants_generation;
    WindowClock clock;
    capture::Warn warn;
  };

  explicit Collector(Setup setup) : setup_(std::move(setup)), order_(setup_.sampler.index()) {}

  // Until a signal, the deadline, the target's end, or the closing of the queue.
  void run(capture::Supervisor& supervisor, const std::function<void()>& on_start);

 private:
  std::unique_ptr<capture::NameKeeper> make_keeper() const;
  std::string describe_present(capture::NameKeeper& keeper, const std::function<void()>& drain);
  void start_first_generation();
  void start_next_generation();
  bool wait(capture::Supervisor& supervisor);
  void settle_names();
  void hand_over(bool is_last = false);
  void look_through(std::string_view records);
  void report_losses(const Parcel::WindowEnd& window);

  Setup setup_;
  capture::Round round_;
  std::size_t settled_ = 0;  // How much of it the keeper has seen.
  capture::TimeOrder order_;
  std::uint64_t last_handover_ = 0;
  std::uint64_t hasty_until_ = 0;
  std::unique_ptr<capture::NameKeeper> keeper_;
  // While the present is being described: its keeper, and what processes have done meanwhile.
  std::unique_ptr<capture::NameKeeper> next_keeper_;
  std::string changes_;
  perfdata::LossCounter losses_;
  perfdata::Losses reported_losses_;
};

}  // namespace perfhost::agent
