// libpfm's headers define perf_event_attr again, so they stay behind this one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

struct perf_event_attr;

namespace perfhost::pfm {

struct Event {
  std::string name;
  const char* summary;
  bool is_precise;
};

class Library {
 public:
  // A process gets one CPU: libpfm never forgets a PMU, not even after pfm_terminate.
  static const Library& for_cpu(std::string_view cpu_id);

  // The CPU's events, each followed by its unit masks. None for a CPU that libpfm does not know.
  std::vector<Event> events() const;

  void encode(const char* event, perf_event_attr& attributes) const;

 private:
  explicit Library(std::string_view cpu_id);

  std::string cpu_id_;
  bool is_ready_ = false;
};

}  // namespace perfhost::pfm
