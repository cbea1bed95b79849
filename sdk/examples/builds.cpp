// An importer:  perfhost --plugin ./builds.so report -i out/.ninja_log
#include <map>
#include <perfhost/importer.hpp>
#include <sstream>

namespace {

bool recognise(std::string_view start) { return start.starts_with("# ninja log v"); }

// The milliseconds that each output took. A later line is of a later build.
std::map<std::string, std::uint64_t> durations_in(std::string_view log) {
  std::map<std::string, std::uint64_t> durations;
  std::istringstream lines{std::string(log)};
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.empty() || line.starts_with('#')) continue;
    std::istringstream fields(line);
    std::uint32_t start = 0;
    std::uint32_t end = 0;
    std::string modified;
    std::string output;
    fields >> start >> end >> modified >> std::ws;
    if (!std::getline(fields, output, '\t') || end < start) {
      throw perfhost::Error("line " + std::to_string(number) + " is not START END TIME OUTPUT");
    }
    durations[output] = end - start;
  }
  return durations;
}

// Shows where the time of a Ninja build went. An output's folders are its callers.
void read_log(const perfhost::Import& profile) {
  const auto event = profile.event("build-time", "nanoseconds");
  const auto thread = profile.thread("ninja");
  for (const auto& [output, milliseconds] : durations_in(profile.content())) {
    std::vector<std::uint32_t> stack;
    std::istringstream parts(output);
    for (std::string part; std::getline(parts, part, '/');) {
      if (!part.empty()) stack.insert(stack.begin(), profile.location({part}));
    }
    profile.sample(
        {.locations = stack, .value = milliseconds * 1'000'000, .event = event, .thread = thread});
  }
}

}  // namespace

PERFHOST_PLUGIN(perfhost::importer<recognise, read_log>("builds", "The log of a Ninja build"))
