// The C++ side of format.h. A format is a class with these members:
//
//   explicit Format(const perfhost::Output&);
//   void write(const perfhost::Table&);                         // if it takes tables
//   void begin(const perfhost::Profile&);                       // these two, if it takes samples
//   void write(const perfhost::Samples&);
//   perfhost::TimeSlots time_slots();                           // if it can take sums in those
//   void end();                                                 // only if needed
//   void finish();                                              // only if needed
//   static constexpr auto abilities = PERFHOST_FORMAT_CHAINS;   // only if it has any
//
// It may keep a reference to the Output for good, and to the Profile until end() returns.
#pragma once

#include <perfhost/format.h>

#include <optional>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/table.hpp>

namespace perfhost {

class Output {
 public:
  explicit Output(const perfhost_output* output) : output_(received(output)) {}

  Host host() const { return Host(output_.host); }
  bool quiet() const { return output_.quiet != 0; }
  bool wants_colour() const { return output_.wants_colour != 0; }
  std::string_view separator() const {
    return output_.separator != nullptr ? output_.separator : "";
  }
  std::string_view destination() const {
    return output_.destination != nullptr ? output_.destination : "";
  }
  void write(std::string_view bytes) const {
    check(output_.write(output_.self, bytes.data(), bytes.size()));
  }

 private:
  perfhost_output output_;
};

namespace detail {

template <typename Format>
struct FormatState {
  explicit FormatState(const perfhost_output* destination) : output(destination), format(output) {}
  static FormatState& at(void* state) { return *static_cast<FormatState*>(state); }

  const Output output;
  std::optional<const Profile> profile;
  Format format;
};

}  // namespace detail

template <typename Format>
constexpr Provider<perfhost_format> format(std::string_view name, std::string_view summary,
                                           std::string_view file_endings = {}) {
  using State = detail::FormatState<Format>;
  auto table = sized<perfhost_format>();
  if constexpr (requires { Format::abilities; }) table.abilities = Format::abilities;
  table.create = [](const perfhost_output* output, void** state) {
    return guarded([&] { *state = new State(output); });
  };
  table.destroy = [](void* state) { delete &State::at(state); };
  if constexpr (requires(Format instance, Table rows) { instance.write(rows); }) {
    table.write_table = [](void* state, const perfhost_table* rows) {
      return guarded([&] { State::at(state).format.write(Table(rows)); });
    };
  }
  if constexpr (requires(Format instance, Samples samples) { instance.write(samples); }) {
    table.begin_recording = [](void* state, const perfhost_profile* profile) {
      return guarded(
          [&] { State::at(state).format.begin(State::at(state).profile.emplace(profile)); });
    };
    table.write_samples = [](void* state, const perfhost_samples* samples) {
      return guarded([&] { State::at(state).format.write(Samples(samples)); });
    };
  }
  if constexpr (requires(Format instance) { TimeSlots{instance.time_slots()}; }) {
    table.time_slots = [](void* state, std::uint64_t* start, std::uint64_t* width) {
      return guarded([&] {
        const TimeSlots slots = State::at(state).format.time_slots();
        *start = slots.start;
        *width = slots.width;
      });
    };
  }
  if constexpr (requires(Format instance) { instance.end(); }) {
    table.end_recording = [](void* state) {
      return guarded([&] { State::at(state).format.end(); });
    };
  }
  if constexpr (requires(Format instance) { instance.finish(); }) {
    table.finish = [](void* state) { return guarded([&] { State::at(state).format.finish(); }); };
  }
  return {PERFHOST_FORMAT_1, name, summary, table, file_endings};
}

}  // namespace perfhost
