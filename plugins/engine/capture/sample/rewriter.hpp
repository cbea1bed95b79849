#pragma once

#include "engine/capture/sample/chain_maker.hpp"
#include "engine/capture/sample/existing_state.hpp"
#include "engine/capture/waits/waits.hpp"
#include "engine/perfdata/event_index.hpp"

namespace perfhost::capture {

struct RewriteSettings {
  const Target* off_cpu = nullptr;  // Whose waits are followed. It is needed only at the start.
  bool keeps_switches = false;
  const symbols::HeldFiles* held_files = nullptr;
  std::optional<Host> host = {};  // It has the unwinder plugins.
  std::shared_ptr<UnwindingLink> link = std::make_shared<UnwindingLink>();
};

// Turns what the kernel wrote into what the recording holds.
class Rewriter {
 public:
  Rewriter(const kernel::Machine& machine, std::vector<events::Event> events,
           const RewriteSettings& settings);

  static bool is_needed(std::span<const events::Event> events, const RewriteSettings& settings);

  std::vector<events::Event> stored_events() const;
  // The records that name made-up frames: all so far, and those since the last call. Any thread
  // may ask.
  std::string names() const;
  std::string take_new_names();
  const perfdata::EventIndex& index() const { return index_; }

  // Takes records in time order.
  void play(kernel::Record record, std::uint64_t time, std::string& out);
  void end_round(std::string& out);
  // Writes out what is held back, as at the end of a file.
  void settle(std::uint64_t now, std::string& out);

  // Before the first play: goes on with the waits of another, which is then of no more use.
  void take_waits_from(Rewriter& earlier);

  // The parts of a round need no order. Each has a worker, which is used between
  // plays, and settled before the next. They can look back to the time last given here.
  void keep_past_from(std::uint64_t time);
  class Worker {
   public:
    explicit Worker(Rewriter& rewriter);

    // For a sample that is still in its buffer. False if that needs more patience.
    bool add(kernel::Record record, const StackPieces& pieces, unwind::Patience patience,
             std::string& out);
    void add(kernel::Record record, std::string& out);
    ChainMaker* chains() { return chains_ ? &*chains_ : nullptr; }
    void forget_pieces() { pieces_.clear(); }
    void settle() {
      if (chains_) chains_->settle();
    }

   private:
    const Rewriter& rewriter_;
    std::optional<ChainMaker> chains_;
    StackPieces pieces_;  // Of the next sample.
  };

 private:
  void play_sample(kernel::Record record, std::string& out);

  std::vector<events::Event> events_;
  RewriteSettings settings_;
  perfdata::EventIndex index_;
  ExistingState describer_;
  std::unique_ptr<ChainContext> unwinding_;
  std::unique_ptr<Waits> waits_;
  std::unique_ptr<Worker> own_;  // For the samples that are played.
};

}  // namespace perfhost::capture
