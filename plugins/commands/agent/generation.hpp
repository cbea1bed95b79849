#pragma once

#include "engine/query/windows/window_namer.hpp"
#include "frontend/workflows/live_records.hpp"
#include "parcel.hpp"
#include "process_cgroups.hpp"

namespace perfhost::agent {

// Unwinds, sums and names samples. What does so forgets no thread, file or stack, so the agent
// keeps its memory flat by putting a new generation in the place of the old one.
class Generation {
 public:
  struct Setup {
    Host host;
    const kernel::Machine& machine;
    frontend::Stream stream;
    const capture::Target* off_cpu;  // Null unless waits are followed.
    Labels labels;
    ProcessCgroups& cgroups;
  };

  // It takes over the waits of `earlier`, which may be null.
  Generation(const Setup& setup, const Parcel& present, Generation* earlier);

  void play(const Parcel& parcel);
  void end_waits(std::uint64_t time);  // Charges the threads that still wait up to then.
  void move_sums_to(windows::WindowSums& window);

  std::chrono::steady_clock::duration age() const {
    return std::chrono::steady_clock::now() - start_;
  }
  // Whether so many threads and files have come that most of them must be gone again.
  bool is_crowded() const;

 private:
  std::unique_ptr<sources::LiveSource> make_source(const Setup& setup);
  void sum_rewritten();

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::shared_ptr<const symbols::HeldFiles> held_files_;
  capture::Rewriter rewriter_;
  std::string rewritten_;
  std::string jit_log_;
  sources::LiveSource* source_ = nullptr;
  query::Recording recording_;
  windows::WindowNamer namer_;
  StackSums sums_;
  std::size_t first_threads_ = 0;
  std::size_t first_files_ = 0;
};

}  // namespace perfhost::agent
