#include "engine/sources/hardware-trace/job.hpp"

#include <algorithm>

namespace perfhost::hardware_trace {
namespace {

constexpr std::size_t most_chunks = 64;
constexpr std::uint32_t least_room = 64;

}  // namespace

Cursor Spares::take_cursor() {
  const std::scoped_lock lock(mutex_);
  if (cursors_.empty()) {
    void* state = nullptr;
    trace_.decoder().call(&perfhost_decoder::create_cursor, trace_.get(), &state);
    return {state, trace_.table().destroy_cursor};
  }
  auto cursor = std::move(cursors_.back());
  cursors_.pop_back();
  return cursor;
}

StepChunk Spares::take_chunk() {
  const std::scoped_lock lock(mutex_);
  if (chunks_.empty()) return {};
  StepChunk chunk{std::move(chunks_.back().steps)};
  chunks_.pop_back();
  return chunk;
}

void Spares::give(Cursor cursor) {
  const std::scoped_lock lock(mutex_);
  cursors_.push_back(std::move(cursor));
}

void Spares::give(StepChunk chunk) {
  const std::scoped_lock lock(mutex_);
  chunks_.push_back(std::move(chunk));
}

Job::Job(const Context& context, const Stream& stream, Piece piece)
    : context_(context),
      stream_(stream),
      piece_(std::move(piece)),
      decoded_{.reference = piece_.reference, .follows_gap = piece_.follows_gap} {}

void Job::start() {
  view_ = {sizeof(view_), as_bytes(piece_.bytes), piece_.length, piece_.bytes.size(),
           piece_.offset, piece_.reference,       this};
  view_.code = [](void* self, std::uint64_t ticks, std::uint64_t address, perfhost_code* code) {
    auto found = sized<perfhost_code>();
    // Code that cannot be read is code that is missing.
    guarded([&] { static_cast<Job*>(self)->find_code(ticks, address, found); });
    perfhost_copy_struct(code, &found);
  };
  view_.keep = [](void* self, const perfhost_trace_note* foreign) noexcept -> const void* {
    constexpr std::size_t longest = 4096;
    const auto note = received(foreign);
    return &static_cast<Job*>(self)->decoded_.notes.emplace_back(
        Note{note.number, std::string(view(note.bytes).substr(0, longest))});
  };
  view_.keep_operation = [](void* self,
                            const perfhost_trace_operation* foreign) noexcept -> const void* {
    return &static_cast<Job*>(self)->decoded_.operations.emplace_back(received(foreign));
  };
  view_.cpu = stream_.cpu();
  view_.follows_gap = piece_.follows_gap ? 1 : 0;
  context_.trace.decoder().call(&perfhost_decoder::start, cursor_.get(), &view_);
}

void Job::find_code(std::uint64_t ticks, std::uint64_t address, perfhost_code& code) {
  const bool has_steps = context_.trace.traits().timing == PERFHOST_TIMING_STEPS;
  const std::uint64_t time = context_.time_at(has_steps ? ticks : piece_.reference);
  const auto& survey = context_.survey;
  const auto mapping = survey.code_at(
      survey.history().time_slice_at(stream_.cpu(), stream_.tid(), time).pid, address, time);
  if (!mapping) return;
  code = context_.code.find(*mapping, address);
  if (auto& late = decoded_.late_mappings;
      mapping->time > time && std::ranges::count(late, *mapping) == 0) {
    late.push_back(*mapping);
  }
}

void Job::run(Spares& spares) {
  if (!cursor_) {
    cursor_ = spares.take_cursor();
    start();
  }
  while (!is_finished_ && decoded_.chunks.size() < most_chunks) {
    auto& chunk = decoded_.chunks.emplace_back(spares.take_chunk());
    while (!is_finished_ && chunk.count + least_room <= StepChunk::capacity) {
      std::uint32_t count = StepChunk::capacity - chunk.count;
      context_.trace.decoder().call(&perfhost_decoder::read, cursor_.get(),
                                    &chunk.steps[chunk.count], &count);
      chunk.count += count;
      is_finished_ = count == 0;
    }
  }
  if (is_finished_) spares.give(std::move(cursor_));
}

}  // namespace perfhost::hardware_trace
