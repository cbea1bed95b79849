// The options that choose samples, alike in every command that reads a recording.
#pragma once

#include <perfhost/analysis.h>

#include <perfhost/options.hpp>

namespace perfhost {

// The value of --percentage.
inline bool parse_relative(std::string_view text) {
  if (text != "relative" && text != "absolute")
    throw UsageError("expected relative or absolute, not '" + std::string(text) + "'");
  return text == "relative";
}

// Each as typed. An empty one lets all pass.
struct Filter {
  std::string comms;
  std::string dsos;
  std::string symbols;
  std::string pids;
  std::string tids;
  std::string cpus;
  std::string time;
  std::string events;  // Only `export` has an option for it.

  // perf's commands differ in their letters: give those for --comms, --dsos, --symbols and --cpu,
  // with a blank for none.
  void declare(Options& options, std::string_view letters) {
    const auto names = [&](const std::string& name, std::size_t index) {
      return letters.at(index) == ' ' ? name : name + ',' + letters.at(index);
    };
    options.value(names("comms", 0), comms, "NAME[,...]", "Only threads of these names");
    options.value(names("dsos", 1), dsos, "NAME[,...]",
                  "Only these programs, libraries or modules");
    options.value(names("symbols", 2), symbols, "NAME[,...]", "Only these functions");
    options.value("pid", pids, "PID[,...]", "Only these processes");
    options.value("tid", tids, "TID[,...]", "Only these threads");
    options.value(names("cpu", 3), cpus, "LIST", "Only these CPUs, such as 0-3,8");
    options.value(
        "time", time, "RANGES",
        "Only these times: 'START,END ...' in seconds,\nor such as 0%-10%,30%-40% or 10%/2");
  }

  perfhost_filter view() const {
    return {sizeof(perfhost_filter),
            comms.c_str(),
            dsos.c_str(),
            symbols.c_str(),
            pids.c_str(),
            tids.c_str(),
            cpus.c_str(),
            time.c_str(),
            events.c_str()};
  }
};

}  // namespace perfhost
