// The C++ side of decoder.h. A trace is a class with these members:
//
//   explicit Trace(const perfhost::TraceSource&);
//   perfhost::TraceTraits traits() const;
//   static constexpr std::uint32_t record_size;  // or else:
//   std::size_t find_sync(perfhost::TraceBytes, std::size_t from) const;
//
//   class Cursor {
//     Cursor(const Trace&);                      // optional
//     void start(const perfhost::TracePiece&);
//     bool advance(perfhost::Steps&);            // Adds up to 8 steps. False at the end.
//   };
//
// These are optional:
//
//   static constexpr std::uint32_t abilities;
//   static constexpr std::array<perfhost_trace_event, N> events;  // made by perfhost::trace_event
//   static std::string payload_text(std::uint32_t event, std::string_view payload);
//   static void configure(const perfhost::TraceSetup&, perf_event_attr&);
//   static std::vector<std::uint64_t> info(const perfhost::TraceSetup&, const perf_event_attr&);
//   static std::uint64_t read_clock();
//   std::string info_text() const;
//   void dump(perfhost::TraceBytes, const perfhost::TextOutput&) const;
#pragma once

#include <perfhost/decoder.h>

#include <algorithm>
#include <memory>
#include <perfhost/detail/attributes.hpp>
#include <perfhost/plugin.hpp>
#include <span>
#include <vector>

namespace perfhost {

using TraceBytes = std::span<const std::uint8_t>;
using TraceOperation = perfhost_trace_operation;
using TraceSetup = perfhost_trace_setup;
using TraceTraits = perfhost_trace_traits;

constexpr perfhost_trace_event trace_event(const char* name, std::uint64_t config, char letter,
                                           bool only_changes = false) {
  return {sizeof(perfhost_trace_event), only_changes, letter, name, config};
}

class TraceSource {
 public:
  explicit TraceSource(const perfhost_trace_source* source) : source_(received(source)) {}

  std::span<const std::uint64_t> words() const { return {source_.words, source_.word_count}; }
  std::string_view cpu_id() const { return source_.cpu_id; }
  std::uint64_t config(std::uint32_t pmu) const { return source_.config(source_.self, pmu); }
  perfhost_trace_clock clock() const { return source_.clock; }
  bool wants_cycles() const { return source_.wants_cycles != 0; }

 private:
  perfhost_trace_source source_;
};

class TracePiece {
 public:
  TracePiece() = default;
  explicit TracePiece(const perfhost_trace_piece* piece) : piece_(received(piece)) {}

  TraceBytes bytes() const { return {piece_.data, piece_.length}; }
  TraceBytes with_next() const { return {piece_.data, piece_.readable}; }
  std::uint64_t offset() const { return piece_.offset; }
  std::uint64_t reference() const { return piece_.reference; }
  std::int32_t cpu() const { return piece_.cpu; }
  bool follows_gap() const { return piece_.follows_gap != 0; }

  perfhost_code code(std::uint64_t ticks, std::uint64_t address) const {
    auto found = sized<perfhost_code>();
    piece_.code(piece_.self, ticks, address, &found);
    return found;
  }

  // These make steps.
  perfhost_step sample(std::uint32_t event, std::uint64_t ip, std::string_view payload) const {
    return {ip, 0, keep(event, payload), 0, 0, PERFHOST_STEP_SAMPLE};
  }
  perfhost_step error(std::uint32_t number, std::uint64_t ip, std::string_view message) const {
    return {ip, 0, keep(number, message), 0, 0, PERFHOST_STEP_ERROR};
  }
  perfhost_step operation(std::uint64_t ip, std::uint64_t target, TraceOperation measured) const {
    if (piece_.keep_operation == nullptr) throw Error("this perfhost knows no sampled operations");
    measured.size = sizeof(measured);
    return {ip, target, piece_.keep_operation(piece_.self, &measured),
            0,  0,      PERFHOST_STEP_OPERATION};
  }

 private:
  const void* keep(std::uint32_t number, std::string_view text) const {
    const perfhost_trace_note note{sizeof(note), number, borrow(text)};
    return piece_.keep(piece_.self, &note);
  }

  perfhost_trace_piece piece_{};
};

class Steps {
 public:
  explicit Steps(perfhost_step* first) : next_(first) {}

  void add(const perfhost_step& step) { *next_++ = step; }
  void add_time(std::uint64_t ticks) { add({0, ticks, nullptr, 0, 0, PERFHOST_STEP_TIME}); }
  const perfhost_step* end() const { return next_; }

 private:
  perfhost_step* next_;
};

struct TextOutput {
  void* self;
  perfhost_status (*write)(void* self, perfhost_string text);

  void operator()(std::string_view text) const { check(write(self, borrow(text))); }
};

namespace detail {

template <typename Trace>
struct CursorState {
  typename Trace::Cursor cursor;
  bool has_more = false;

  std::uint32_t read(perfhost_step* first, std::uint32_t room) {
    constexpr std::uint32_t most_at_once = 8;
    Steps steps(first);
    while (has_more && steps.end() + most_at_once <= first + room) has_more = cursor.advance(steps);
    return static_cast<std::uint32_t>(steps.end() - first);
  }
};

inline perfhost_string keep_text(std::string text) {
  thread_local std::string kept;
  return borrow(kept = std::move(text));
}

template <typename Trace>
constexpr void add_recording(perfhost_decoder& table) {
  if constexpr (requires { &Trace::configure; }) {
    table.configure = [](const perfhost_trace_setup* setup, void* attributes) {
      return guarded([&] {
        auto own = sized<perf_event_attr>();
        copy_attributes(&own, attributes);
        Trace::configure(received(setup), own);
        copy_attributes(attributes, &own);
      });
    };
  }
  if constexpr (requires { &Trace::info; }) {
    table.write_info = [](const perfhost_trace_setup* setup, const void* attributes,
                          std::uint64_t* words, std::uint32_t* count) {
      return guarded([&] {
        auto own = sized<perf_event_attr>();
        copy_attributes(&own, attributes);
        const std::vector<std::uint64_t> info = Trace::info(received(setup), own);
        if (info.size() > *count) throw Error("the trace's info record is too long");
        *count = static_cast<std::uint32_t>(std::ranges::copy(info, words).out - words);
      });
    };
  }
  if constexpr (requires { &Trace::read_clock; }) table.read_clock = Trace::read_clock;
}

template <typename Trace>
constexpr void add_cursors(perfhost_decoder& table) {
  using State = CursorState<Trace>;
  table.create_cursor = []([[maybe_unused]] const void* trace, void** state) {
    return guarded([&] {
      if constexpr (std::is_default_constructible_v<typename Trace::Cursor>) {
        *state = new State{};
      } else {
        *state = new State{typename Trace::Cursor(*static_cast<const Trace*>(trace))};
      }
    });
  };
  table.destroy_cursor = [](void* state) { delete static_cast<State*>(state); };
  table.start = [](void* state, const perfhost_trace_piece* piece) {
    static_cast<State*>(state)->has_more = true;
    return guarded([&] { static_cast<State*>(state)->cursor.start(TracePiece(piece)); });
  };
  table.read = [](void* state, perfhost_step* steps, std::uint32_t* count) {
    return guarded([&] { *count = static_cast<State*>(state)->read(steps, *count); });
  };
}

template <typename Trace>
constexpr void add_texts(perfhost_decoder& table) {
  if constexpr (requires { Trace::events; }) {
    table.event = [](std::uint32_t index) {
      return index < Trace::events.size() ? &Trace::events[index] : nullptr;
    };
  }
  if constexpr (requires { &Trace::payload_text; }) {
    table.payload_text = [](std::uint32_t index, perfhost_string payload, perfhost_string* text) {
      return guarded([&] { *text = keep_text(Trace::payload_text(index, view(payload))); });
    };
  }
  if constexpr (requires { &Trace::info_text; }) {
    table.info_text = [](const void* trace, perfhost_string* text) {
      return guarded([&] { *text = keep_text(static_cast<const Trace*>(trace)->info_text()); });
    };
  }
  if constexpr (requires { &Trace::dump; }) {
    table.dump = [](const void* trace, const std::uint8_t* data, std::size_t length, void* output,
                    perfhost_status (*write)(void*, perfhost_string)) {
      return guarded(
          [&] { static_cast<const Trace*>(trace)->dump({data, length}, {output, write}); });
    };
  }
}

}  // namespace detail

// `selector` is as in "1,intel_pt": the type of the info record, and the PMU.
template <typename Trace>
constexpr Provider<perfhost_decoder> decoder(std::string_view name, std::string_view summary,
                                             std::string_view selector) {
  auto table = sized<perfhost_decoder>();
  if constexpr (requires { Trace::abilities; }) table.abilities = Trace::abilities;
  if constexpr (requires { Trace::record_size; }) {
    table.record_size = Trace::record_size;
  } else {
    table.find_sync = [](const void* trace, const std::uint8_t* data, std::size_t length,
                         std::size_t from) -> std::size_t {
      std::size_t found = length;  // It has no way to fail but to find none.
      guarded([&] { found = static_cast<const Trace*>(trace)->find_sync({data, length}, from); });
      return found;
    };
  }
  table.open = [](const perfhost_trace_source* source, perfhost_trace_traits* traits,
                  void** trace) {
    return guarded([&] {
      auto opened = std::make_unique<Trace>(TraceSource(source));
      TraceTraits own = opened->traits();
      own.size = sizeof(own);
      perfhost_copy_struct(traits, &own);
      *trace = opened.release();
    });
  };
  table.close = [](void* trace) { delete static_cast<Trace*>(trace); };
  detail::add_recording<Trace>(table);
  detail::add_cursors<Trace>(table);
  detail::add_texts<Trace>(table);
  return {PERFHOST_DECODER_1, name, summary, table, selector};
}

}  // namespace perfhost
