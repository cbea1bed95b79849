// The C++ side of format.h. A format is a class with these members:
//
//   explicit Format(const perfhost::Output&);
//   void write(const perfhost::Table&);
//   void finish();                                              // only if needed
//   static constexpr auto abilities = PERFHOST_FORMAT_CHAINS;   // only if it has any
#pragma once

#include <perfhost/format.h>

#include <perfhost/host.hpp>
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
  void write(std::string_view bytes) const {
    check(output_.write(output_.self, bytes.data(), bytes.size()));
  }

 private:
  perfhost_output output_;
};

template <typename Format>
constexpr Provider<perfhost_format> format(std::string_view name, std::string_view summary) {
  auto table = sized<perfhost_format>();
  if constexpr (requires { Format::abilities; }) table.abilities = Format::abilities;
  table.create = [](const perfhost_output* output, void** state) {
    return guarded([&] { *state = new Format(Output(output)); });
  };
  table.destroy = [](void* state) { delete static_cast<Format*>(state); };
  table.write_table = [](void* state, const perfhost_table* rows) {
    return guarded([&] { static_cast<Format*>(state)->write(Table(rows)); });
  };
  if constexpr (requires(Format instance) { instance.finish(); }) {
    table.finish = [](void* state) {
      return guarded([&] { static_cast<Format*>(state)->finish(); });
    };
  }
  return {PERFHOST_FORMAT_1, name, summary, table};
}

}  // namespace perfhost
