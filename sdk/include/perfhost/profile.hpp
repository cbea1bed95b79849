// The C++ side of profile.h, which says what each field means.
#pragma once

#include <perfhost/profile.h>

#include <optional>
#include <perfhost/plugin.hpp>
#include <span>
#include <vector>

namespace perfhost {

using Branch = perfhost_branch;
using Change = perfhost_change;

inline std::uint16_t cycles_of(const Branch& branch) {
  return static_cast<std::uint16_t>(branch.flags >> PERFHOST_BRANCH_CYCLES_SHIFT);
}

struct Sample {
  std::uint32_t event;
  std::uint32_t thread;
  std::uint32_t location;
  std::uint32_t stack;
  std::int32_t cpu;
  std::uint64_t time;
  std::uint64_t period;
  std::uint64_t ip;
  std::uint64_t address;
  std::uint32_t address_location;
  std::uint64_t physical_address;
  std::uint64_t weight;
  std::uint16_t instruction_latency;
  std::uint16_t stage_latency;
  std::uint64_t data_source;
  std::uint64_t transaction;
  std::uint64_t cgroup;
  std::uint64_t data_page_size;
  std::uint64_t code_page_size;
  std::span<const Branch> branches;
  std::string_view payload;
  std::uint32_t core_type;
  std::uint64_t count;  // Of the samples that it stands for.
  perfhost_wait wait;
};

class Samples {
 public:
  explicit Samples(const perfhost_samples* samples) : batch_(received(samples)) {}

  std::uint32_t size() const { return batch_.count; }
  Sample operator[](std::uint32_t row) const {
    const auto any = [row]<typename Value>(const Value* column) {
      return column != nullptr ? column[row] : Value{};
    };
    const auto* offsets = batch_.branch_offsets;
    return {
        batch_.event[row],
        batch_.thread[row],
        batch_.location[row],
        batch_.stack[row],
        batch_.cpu[row],
        batch_.time[row],
        batch_.period[row],
        batch_.ip[row],
        any(batch_.address),
        any(batch_.address_location),
        any(batch_.physical_address),
        any(batch_.weight),
        static_cast<std::uint16_t>(any(batch_.latencies)),
        static_cast<std::uint16_t>(any(batch_.latencies) >> 16),
        any(batch_.data_source),
        any(batch_.transaction),
        any(batch_.cgroup),
        any(batch_.data_page_size),
        any(batch_.code_page_size),
        {batch_.branches + any(offsets), offsets != nullptr ? offsets[row + 1] - offsets[row] : 0},
        view(any(batch_.payload)),
        any(batch_.core_type),
        batch_.sample_count != nullptr ? batch_.sample_count[row] : 1,
        batch_.waits != nullptr ? batch_.waits[row]
                                : perfhost_wait{0, 0, PERFHOST_NO_THREAD, PERFHOST_NO_STACK}};
  }

  struct Iterator {
    const Samples* samples;
    std::uint32_t row;

    Sample operator*() const { return (*samples)[row]; }
    void operator++() { ++row; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size()}; }

  std::span<const Change> changes() const { return {batch_.changes, batch_.change_count}; }

  // For a loop that needs few of the columns.
  const perfhost_samples& columns() const { return batch_; }

 private:
  perfhost_samples batch_;
};

// In nanoseconds. A width of 0 means that they are not known yet.
struct TimeSlots {
  std::uint64_t start = 0;
  std::uint64_t width = 0;
};

struct Event {
  std::uint32_t id;
  std::uint32_t type;
  std::uint64_t config;
  std::string_view name;
  std::uint64_t sample_type;
  std::uint32_t field_count;
  std::string_view unit;
};

struct EventField {
  std::uint32_t index;
  std::uint32_t kind;
  std::string_view name;
  std::string_view type;
  std::uint32_t element_kind;
};

struct FieldValue {
  std::uint64_t integer;
  std::string_view bytes;
  std::span<const std::uint64_t> elements;  // Until the next call of field_value.
};

struct Thread {
  std::uint32_t id;
  std::int32_t pid;
  std::int32_t tid;
  std::string_view name;
  std::string_view latest_name;
  std::uint64_t cgroup_namespace_device;
  std::uint64_t cgroup_namespace_inode;
};

struct File {
  std::uint32_t id;
  std::string_view path;
  std::string_view name;
  std::uint64_t mapped_size;
  std::string_view build_id;
  std::uint32_t kind;
};

struct Symbol {
  std::uint32_t id;
  std::uint32_t file;
  std::uint32_t mode;
  bool unknown;
  bool inlined;
  std::uint64_t start;
  std::uint64_t length;
  std::string_view name;
  bool marks_cut;
};

struct Location {
  std::uint32_t id;
  std::uint32_t file;
  std::uint32_t symbol;
  std::uint64_t address;
};

struct SourceLine {
  std::string_view path;
  std::uint32_t line;
};

struct Frame {
  std::uint32_t location;
  std::uint32_t caller;
};

// One function of a stack. Each that is inlined has a frame of its own.
struct StackFrame {
  std::uint32_t location;
  std::string_view name;
  Symbol symbol;
  File file;
};

// A sort key's stack can be walked from its innermost frame: `for (const auto& frame : stack)`.
struct Stack {
  std::uint32_t id;  // The innermost frame, or PERFHOST_NO_STACK.
  std::span<const StackFrame> frames = {};

  auto begin() const { return frames.begin(); }
  auto end() const { return frames.end(); }
  std::size_t size() const { return frames.size(); }
  bool empty() const { return frames.empty(); }
  const StackFrame& operator[](std::size_t depth) const { return frames[depth]; }
  const StackFrame& front() const { return frames.front(); }
  const StackFrame& back() const { return frames.back(); }
};

struct SourceFunction {
  std::uint32_t id;
  std::uint32_t symbol;
  std::string_view name;
};

struct Declaration {
  std::string_view name;
  std::string_view own_name;
  std::string_view parameters;
  std::string_view path;
};

struct SourceFileLine {
  std::optional<std::string_view> text;
  std::string_view problem;
};

struct Note {
  std::uint32_t kind;
  bool is_minor;
  std::string title;
  std::string text;
  std::string fix;

  std::string line() const { return fix.empty() ? text : text + ": " + fix; }
};

class Profile {
 public:
  explicit Profile(const perfhost_profile* profile) : profile_(received(profile)) {}

  const perfhost_profile* get() const { return &profile_; }

  Event event(std::uint32_t id) const {
    const auto event = fetch(profile_.event, id);
    return {id,
            event.type,
            event.config,
            view(event.name),
            event.sample_type,
            event.field_count,
            view(event.unit)};
  }

  std::uint32_t event_count() const { return profile_.event_count(profile_.self); }

  std::string_view fact(const char* name) const {
    perfhost_string text{};
    check(profile_.fact(profile_.self, name, &text));
    return view(text);
  }

  std::string_view core_type(std::uint32_t id) const {
    perfhost_string name{};
    if (id != 0) check(profile_.core_type(profile_.self, id, &name));
    return view(name);
  }

  std::vector<EventField> fields(std::uint32_t event_id) const {
    std::vector<EventField> all(event(event_id).field_count);
    for (std::uint32_t index = 0; index < all.size(); ++index) {
      auto field = sized<perfhost_field>();
      check(profile_.field(profile_.self, event_id, index, &field));
      all[index] = {index, field.kind, view(field.name), view(field.type), field.element_kind};
    }
    return all;
  }

  FieldValue field_value(const Sample& sample, std::uint32_t index) const {
    auto value = sized<perfhost_field_value>();
    check(profile_.field_value(profile_.self, sample.event, index, borrow(sample.payload), &value));
    return {value.integer, view(value.bytes), {value.elements, value.element_count}};
  }

  std::string_view payload_text(const Sample& sample) const {
    perfhost_string text{};
    check(profile_.payload_text(profile_.self, sample.event, borrow(sample.payload), &text));
    return view(text);
  }

  Thread thread(std::uint32_t id) const {
    const auto thread = fetch(profile_.thread, id);
    return {id,
            thread.pid,
            thread.tid,
            view(thread.name),
            view(thread.latest_name),
            thread.cgroup_namespace_device,
            thread.cgroup_namespace_inode};
  }

  File file(std::uint32_t id) const {
    const auto file = fetch(profile_.file, id);
    return {id, view(file.path), view(file.name), file.mapped_size, view(file.build_id), file.kind};
  }

  Symbol symbol(std::uint32_t id) const {
    const auto symbol = fetch(profile_.symbol, id);
    return {id,
            symbol.file,
            symbol.mode,
            (symbol.flags & PERFHOST_SYMBOL_UNKNOWN) != 0,
            (symbol.flags & PERFHOST_SYMBOL_INLINED) != 0,
            symbol.start,
            symbol.length,
            view(symbol.name),
            (symbol.flags & PERFHOST_SYMBOL_CUT) != 0};
  }

  Location location(std::uint32_t id) const {
    const auto location = fetch(profile_.location, id);
    return {id, location.file, location.symbol, location.address};
  }

  SourceLine source_line(std::uint32_t location) const {
    const auto source = fetch(profile_.source_line, location);
    return {view(source.path), source.line};
  }

  Frame frame(std::uint32_t stack) const {
    const auto frame = fetch(profile_.frame, stack);
    return {frame.location, frame.caller};
  }

  perfhost_cpu cpu(std::int32_t number) const {
    return fetch(profile_.cpu, static_cast<std::uint32_t>(number));
  }

  std::string_view cgroup(std::uint64_t id) const {
    perfhost_string path{};
    check(profile_.cgroup(profile_.self, id, &path));
    return view(path);
  }

  std::vector<std::uint32_t> expand_inlines(std::uint32_t location) const {
    const std::uint32_t* locations = nullptr;
    std::uint32_t count = 0;
    check(profile_.expand_inlines(profile_.self, location, &locations, &count));
    return {locations, locations + count};
  }

  StackFrame stack_frame(std::uint32_t location_id) const {
    const auto found = symbol(location(location_id).symbol);
    return {location_id, found.name, found, file(found.file)};
  }

  // The innermost first.
  std::vector<StackFrame> frames(std::uint32_t stack) const {
    std::vector<StackFrame> all;
    for (; stack != PERFHOST_NO_STACK; stack = frame(stack).caller) {
      for (const std::uint32_t level : expand_inlines(frame(stack).location))
        all.push_back(stack_frame(level));
    }
    return all;
  }

  Location locate(std::uint32_t thread_id, std::uint64_t time, std::uint64_t address) const {
    std::uint32_t id = 0;
    check(provided(profile_.locate)(profile_.self, thread_id, time, address, &id));
    return location(id);
  }

  SourceFunction function(std::uint32_t location) const {
    const auto function = fetch(profile_.function, location);
    return {function.id, function.symbol, view(function.name)};
  }

  Declaration declaration(std::uint32_t location) const {
    const auto found = fetch(profile_.declaration, location);
    return {view(found.name), view(found.own_name), view(found.parameters), view(found.path)};
  }

  SourceFileLine source_text(std::uint32_t location, std::uint32_t number) const {
    auto line = sized<perfhost_source_text>();
    check(provided(profile_.source_text)(profile_.self, location, number, &line));
    return {line.exists != 0 ? std::optional(view(line.text)) : std::nullopt, view(line.problem)};
  }

  std::vector<Note> notes() const {
    std::vector<Note> all;
    if (profile_.notes == nullptr) return all;
    check(profile_.notes(profile_.self, &all, [](void* list, const perfhost_note* foreign) {
      const auto note = received(foreign);
      return guarded([&] {
        static_cast<decltype(all)*>(list)->push_back(
            {note.kind, note.is_minor != 0, std::string(view(note.title)),
             std::string(view(note.text)), std::string(view(note.fix))});
      });
    }));
    return all;
  }

 private:
  template <typename Struct>
  Struct fetch(perfhost_status (*describe)(void*, std::uint32_t, Struct*), std::uint32_t id) const {
    auto value = sized<Struct>();
    check(provided(describe)(profile_.self, id, &value));
    return value;
  }

  perfhost_profile profile_;
};

}  // namespace perfhost
