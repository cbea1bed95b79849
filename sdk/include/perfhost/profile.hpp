// The C++ side of profile.h, which says what each field means.
#pragma once

#include <perfhost/profile.h>

#include <perfhost/plugin.hpp>
#include <vector>

namespace perfhost {

struct Sample {
  std::uint32_t event;
  std::uint32_t thread;
  std::uint32_t location;
  std::uint32_t stack;
  std::int32_t cpu;
  std::uint64_t time;
  std::uint64_t period;
  std::uint64_t ip;
};

class Samples {
 public:
  explicit Samples(const perfhost_samples* samples) : batch_(received(samples)) {}

  std::uint32_t size() const { return batch_.count; }
  Sample operator[](std::uint32_t row) const {
    return {batch_.event[row], batch_.thread[row], batch_.location[row], batch_.stack[row],
            batch_.cpu[row],   batch_.time[row],   batch_.period[row],   batch_.ip[row]};
  }

 private:
  perfhost_samples batch_;
};

struct Event {
  std::uint32_t id;
  std::uint32_t type;
  std::uint64_t config;
  std::string_view name;
};

struct Thread {
  std::uint32_t id;
  std::int32_t pid;
  std::int32_t tid;
  std::string_view name;
  std::string_view latest_name;
};

struct File {
  std::uint32_t id;
  std::string_view path;
  std::string_view name;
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

class Profile {
 public:
  explicit Profile(const perfhost_profile* profile) : profile_(received(profile)) {}

  Event event(std::uint32_t id) const {
    const auto event = fetch(profile_.event, id);
    return {id, event.type, event.config, view(event.name)};
  }

  Thread thread(std::uint32_t id) const {
    const auto thread = fetch(profile_.thread, id);
    return {id, thread.pid, thread.tid, view(thread.name), view(thread.latest_name)};
  }

  File file(std::uint32_t id) const {
    const auto file = fetch(profile_.file, id);
    return {id, view(file.path), view(file.name)};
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
            view(symbol.name)};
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

  std::vector<std::uint32_t> expand_inlines(std::uint32_t location) const {
    const std::uint32_t* locations = nullptr;
    std::uint32_t count = 0;
    check(profile_.expand_inlines(profile_.self, location, &locations, &count));
    return {locations, locations + count};
  }

 private:
  template <typename Struct>
  Struct fetch(perfhost_status (*describe)(void*, std::uint32_t, Struct*), std::uint32_t id) const {
    auto value = sized<Struct>();
    check(describe(profile_.self, id, &value));
    return value;
  }

  perfhost_profile profile_;
};

}  // namespace perfhost
