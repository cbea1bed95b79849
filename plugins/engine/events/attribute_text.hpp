#pragma once

#include <linux/perf_event.h>

#include <string>
#include <string_view>
#include <vector>

namespace perfhost::events {

struct AttributeField {
  std::string_view name;
  std::string value;
};

// The fields that are not zero, named and written as perf does.
std::vector<AttributeField> describe_attributes(const perf_event_attr& attributes);
// As perf prints them for -vv: between two rules, one on each line.
std::string attribute_listing(const perf_event_attr& attributes);

}  // namespace perfhost::events
