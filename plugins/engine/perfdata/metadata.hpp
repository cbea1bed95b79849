#pragma once

#include <linux/perf_event.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "abi/records.hpp"
#include "engine/events/event.hpp"
#include "engine/perfdata/format.hpp"

namespace perfhost::perfdata {

using events::Event;

struct BuildId {
  std::string path;
  std::string bytes;
  bool in_kernel = false;
};

// All that a recording says about itself.
struct Metadata {
  kernel::ByteOrder order = kernel::ByteOrder::native;
  int version = 2;
  bool is_pipe_format = false;
  Section data;
  std::vector<Event> events;
  std::map<std::string, std::string, std::less<>> build_ids;  // By path.
  std::map<Feature, std::string> features;                    // Left in the recording's byte order.

  std::optional<kernel::ByteReader> feature(Feature which) const;
  // The text of a feature that is one string. Empty if it is absent or damaged.
  std::string feature_text(Feature which) const;
  // As `uname -m` names it. This machine's, if the recording does not say.
  std::string architecture() const;
  std::string_view build_id_of(std::string_view path) const;

  // These throw MalformedData.
  void add_feature(Feature which, std::string content);
  void add_build_id(kernel::Record record);
  void add_event(std::string_view attributes, kernel::Words ids);
};

// Attributes of any age and byte order, as ours.
perf_event_attr read_attributes(std::string_view bytes, kernel::ByteOrder order);

}  // namespace perfhost::perfdata
