#pragma once

#include <span>

#include "engine/sources/hardware-trace/code_store.hpp"
#include "engine/sources/hardware-trace/stream.hpp"
#include "engine/sources/hardware-trace/survey.hpp"

namespace perfhost::hardware_trace {

// What every piece of a trace is decoded with.
struct Context {
  const Trace& trace;
  const Survey& survey;
  CodeStore& code;

  // The time to ask the history about.
  std::uint64_t time_at(std::uint64_t ticks) const {
    return trace.traits().timing == PERFHOST_TIMING_NONE ? never : trace.nanoseconds_at(ticks);
  }
};

struct StepChunk {
  static constexpr std::uint32_t capacity = 4096;

  std::unique_ptr<perfhost_step[]> steps =
      std::make_unique_for_overwrite<perfhost_step[]>(capacity);
  std::uint32_t count = 0;
};

// What a step's `data` points to, for a sample or an error.
struct Note {
  std::uint32_t number;
  std::string bytes;
};

struct Decoded {
  std::deque<StepChunk> chunks;
  std::deque<Note> notes;
  std::deque<perfhost_trace_operation> operations;
  std::vector<MappedCode> late_mappings;  // Used before their time, by the trace's clock.
  std::uint64_t reference = 0;
  bool follows_gap = false;
};

using Cursor = std::unique_ptr<void, void (*)(void*)>;

// What is costly to make anew: cursors know much code by now, and fresh memory faults.
class Spares {
 public:
  explicit Spares(const Trace& trace) : trace_(trace) {}

  Cursor take_cursor();
  StepChunk take_chunk();
  void give(Cursor cursor);
  void give(StepChunk chunk);

 private:
  const Trace& trace_;
  std::mutex mutex_;
  std::vector<Cursor> cursors_;
  std::vector<StepChunk> chunks_;
};

// The decoding of one piece. It stops now and then, so that memory stays bounded.
class Job {
 public:
  Job(const Context& context, const Stream& stream, Piece piece);

  void run(Spares& spares);
  bool is_finished() const { return is_finished_; }
  // What the last run made.
  Decoded take() { return std::exchange(decoded_, {.reference = piece_.reference}); }

 private:
  void start();
  void find_code(std::uint64_t ticks, std::uint64_t address, perfhost_code& code);

  const Context& context_;
  const Stream& stream_;
  Piece piece_;
  perfhost_trace_piece view_{};
  Cursor cursor_{nullptr, nullptr};
  Decoded decoded_;
  bool is_finished_ = false;
};

}  // namespace perfhost::hardware_trace
