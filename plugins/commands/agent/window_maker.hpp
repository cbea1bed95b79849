#pragma once

#include <thread>

#include "generation.hpp"
#include "memory_keeper.hpp"
#include "spool.hpp"

namespace perfhost::agent {

// Makes windows out of parcels, on a thread of its own, and puts them in the spool.
class WindowMaker {
 public:
  WindowMaker(Generation::Setup setup, std::uint64_t most_memory, Spool& spool);
  ~WindowMaker() { parcels_.close(); }

  ParcelQueue& parcels() { return parcels_; }  // It is closed if the thread fails.
  // It sets this once for each generation, and the collector clears it.
  std::atomic<bool>& wants_generation() { return wants_generation_; }

  // Waits for the last window. It throws what the thread has.
  void finish();

 private:
  void run();
  void start_generation(const Parcel& present);
  void end_window(const Parcel::WindowEnd& end);

  Generation::Setup setup_;
  MemoryKeeper memory_;
  Spool& spool_;
  std::uint64_t last_id_;
  ParcelQueue parcels_;
  std::atomic<bool> wants_generation_ = false;
  bool has_asked_ = false;
  std::unique_ptr<Generation> generation_;
  windows::WindowSums window_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace perfhost::agent
