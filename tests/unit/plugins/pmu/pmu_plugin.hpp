#pragma once

#include <linux/perf_event.h>
#include <perfhost/pmu.h>

#include "support/sandbox.hpp"

namespace perfhost::test {

// An event or a metric. An absent string is empty.
struct Described {
  std::uint32_t flags;
  std::string definition, category, summary, description, unit;
  double scale;
  bool operator==(const Described&) const = default;
};

// By name, or by "PMU/NAME" where a PMU is given.
struct Description {
  std::string error;
  std::map<std::string, Described> events, metrics;

  std::string terms(const std::string& event) const;
  Lines metrics_in(const std::string& group) const;
  bool operator==(const Description&) const = default;
};

struct Encoding {
  std::string error;
  perf_event_attr attributes;
};

// Matches as pmu.h says.
bool cpu_matches(const std::string& cpu_id, const std::string& pattern);

// Talks to plugins through the C interface alone. A path is a shell word, such as $BUILD/x.so.
class PmuPlugins : public Sandbox {
 protected:
  static std::string bundled(const std::string& name) {
    return "$BUILD/lib/perfhost/plugins/" + name + ".so";
  }

  Description describe(const std::string& plugin, const std::string& cpu_id,
                       const std::string& tables = "") const;
  Encoding encode(const std::string& plugin, const std::string& cpu_id,
                  const std::string& event) const;
  std::string selector_of(const std::string& plugin) const;

 private:
  std::string path_of(const std::string& word) const;
  const perfhost_pmu& load(const std::string& plugin) const;
};

}  // namespace perfhost::test
