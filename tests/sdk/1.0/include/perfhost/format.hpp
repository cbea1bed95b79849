// The C++ side of format.h. A format is a class with these members:
//
//   explicit Format(const perfhost::Output&);
//   void write(const perfhost::Table&);                         // if it takes tables
//   void begin(const perfhost::Profile&);                       // these two, if it takes samples
//   void write(const perfhost::Samples&);
//   void end();                                                 // only if needed
//   void finish();                                              // only if needed
//   static constexpr auto abilities = PERFHOST_FORMAT_CHAINS;   // only if it has any
#pragma once

#include <perfhost/format.h>

#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>
#include <perfhost/table.hpp>

namespace perfhost {

class Output {
 public:
  explicit Output(const perfhost_output* output) : output_(received(output)) {}

  Host host() const { return Host(output_.host); }
  bool quiet() const { return output_.quiet != 0; }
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

template <typename Format>
constexpr Provider<perfhost_format> format(std::string_view name, std::string_view summary,
                                           std::string_view file_endings = {}) {
  auto table = sized<perfhost_format>();
  if constexpr (requires { Format::abilities; }) table.abilities = Format::abilities;
  table.create = [](const perfhost_output* output, void** state) {
    return guarded([&] { *state = new Format(Output(output)); });
  };
  table.destroy = [](void* state) { delete static_cast<Format*>(state); };
  if constexpr (requires(Format instance, Table rows) { instance.write(rows); }) {
    table.write_table = [](void* state, const perfhost_table* rows) {
      return guarded([&] { static_cast<Format*>(state)->write(Table(rows)); });
    };
  }
  if constexpr (requires(Format instance, Samples samples) { instance.write(samples); }) {
    table.begin_recording = [](void* state, const perfhost_profile* profile) {
      return guarded([&] { static_cast<Format*>(state)->begin(Profile(profile)); });
    };
    table.write_samples = [](void* state, const perfhost_samples* samples) {
      return guarded([&] { static_cast<Format*>(state)->write(Samples(samples)); });
    };
  }
  if constexpr (requires(Format instance) { instance.end(); }) {
    table.end_recording = [](void* state) {
      return guarded([&] { static_cast<Format*>(state)->end(); });
    };
  }
  if constexpr (requires(Format instance) { instance.finish(); }) {
    table.finish = [](void* state) {
      return guarded([&] { static_cast<Format*>(state)->finish(); });
    };
  }
  return {PERFHOST_FORMAT_1, name, summary, table, file_endings};
}

}  // namespace perfhost
