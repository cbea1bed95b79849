// More CPUs than any test machine has, for the recorder behind its buffers. Their samples are those
// of a real process, with real stacks, and are written as the kernel would write them.
#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <bit>
#include <chrono>
#include <deque>

#include "engine/capture/sample/existing_state.hpp"
#include "engine/capture/sample/round_queue.hpp"
#include "engine/capture/sample/sampler.hpp"

namespace perfhost::test {

// What `record --call-graph auto` gets from the kernel for a running process.
struct RealSamples {
  RealSamples(int pid, std::size_t count) {
    auto target = capture::resolve_target(machine, {.pids = {pid}}, std::nullopt);
    events::EventRequest clock{.name = "cpu-clock"};
    clock.attributes.type = PERF_TYPE_SOFTWARE;
    clock.attributes.config = PERF_COUNT_SW_CPU_CLOCK;
    clock.attributes.exclude_kernel = 1;
    const capture::SamplingRequest request{
        .events = {clock}, .frequency = 4000, .call_graph = capture::CallGraph::parse("auto,8192")};
    capture::Sampler sampler(machine, request, target, [](const std::string&) {});
    events = sampler.events();
    mappings = capture::ExistingState(machine, events).describe_process(pid, std::array{pid});
    sampler.start();
    for (capture::Round round; samples.size() < count && sampler.has_live_threads();
         round.clear()) {
      sampler.wait({}, std::chrono::milliseconds(20));
      sampler.drain_into(round);
      for (const auto& part : round.parts) keep_samples(part.records);
      keep_samples(round.tracked.records);
    }
    if (samples.size() < count) throw std::runtime_error("the process ended too soon");
  }

  void keep_samples(std::string_view records) {
    kernel::for_each_record(records, [this](kernel::Record record) {
      if (record.type() == PERF_RECORD_SAMPLE) samples.emplace_back(record.data(), record.size());
    });
  }

  kernel::Machine machine;
  std::vector<events::Event> events;
  std::string mappings;
  std::vector<std::string> samples;
};

class SimulatedCpus {
 public:
  // Each buffer has room for so many samples of 8 KiB.
  SimulatedCpus(const RealSamples& real, std::size_t count, std::size_t room)
      : real_(real), buffers_(count) {
    const std::size_t bytes = std::bit_ceil(room * real.samples.front().size());
    for (auto& buffer : buffers_) {
      const kernel::FileDescriptor memory(memfd_create("ring", 0));
      if (ftruncate(memory.get(), static_cast<off_t>(bytes + kernel::page_size())) != 0)
        kernel::throw_errno("cannot make a buffer");
      buffer.ring.emplace(memory.get(), bytes / kernel::page_size());
    }
  }

  std::vector<capture::EventBuffer*> buffers() {
    std::vector<capture::EventBuffer*> all(buffers_.size());
    std::ranges::transform(buffers_, all.begin(), [](auto& buffer) { return &buffer; });
    return all;
  }

  // Each CPU takes so many more samples, at 4 kHz. `visit` sees them.
  void run(std::size_t count, const std::function<void(std::string_view)>& visit = {}) {
    constexpr std::uint64_t before_time = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
    const auto time_offset =
        8 + 8 * static_cast<std::size_t>(
                    std::popcount(real_.events.front().attributes.sample_type & before_time));
    for (std::uint64_t cpu = 0; auto& buffer : buffers_) {
      for (std::uint64_t step = 0; step < count; ++step) {
        sample_ = real_.samples[next_++ % real_.samples.size()];
        const std::uint64_t time = now_ + step * period + cpu;
        std::memcpy(&sample_[time_offset], &time, sizeof(time));
        if (buffer.ring) append(*buffer.ring);
        if (visit) visit(sample_);
      }
      ++cpu;
    }
    now_ += count * period;
  }

  std::uint64_t now() const { return now_; }

 private:
  static constexpr std::uint64_t period = 250'000;

  void append(const kernel::RingBuffer& ring) const {
    auto& control = ring.control();
    char* data = reinterpret_cast<char*>(&control) + kernel::page_size();
    const std::size_t start = control.data_head % ring.size();
    sample_.copy(data, sample_.size(), sample_.copy(data + start, ring.size() - start));
    std::atomic_ref(control.data_head).store(control.data_head + sample_.size());
  }

  const RealSamples& real_;
  std::deque<capture::EventBuffer> buffers_;
  std::string sample_;
  std::size_t next_ = 0;
  std::uint64_t now_ = 1'000'000'000;
};

// The recorder's parts from the buffers to the file, put together as `record` does.
struct RecorderOfCpus {
  RecorderOfCpus(const RealSamples& real, SimulatedCpus& cpus, capture::FileSettings chosen)
      : settings(std::move(chosen)),
        rewriter(real.machine, real.events, {}),
        groups(cpus.buffers(),
               capture::plan_draining(real.machine, {}, std::vector<int>(cpus.buffers().size())),
               rewriter.index(), {}),
        files(real.machine, settings, std::make_unique<capture::OutputFile>(settings.path),
              rewriter.stored_events(), {}, groups.size() > 1),
        writer(&rewriter, files, groups.size()),
        queue(writer, std::size_t{1} << 30) {
    files.publish();
    round.tracked.records = rewriter.names() + real.mappings;
  }

  void drain(std::uint64_t now, bool may_start_early = true) {
    groups.mark();
    round.settled_time = now;
    groups.drain_into(round,
                      may_start_early && queue.is_idle() ? writer.start_early(round) : nullptr);
    queue.submit(round);
  }

  capture::FileSettings settings;
  capture::Rewriter rewriter;
  capture::RingGroups groups;
  capture::RecordingFiles files;
  capture::RoundWriter writer;
  capture::RoundQueue queue;
  capture::Round round;
};

}  // namespace perfhost::test
