#pragma once

#include <map>
#include <span>
#include <string>

#include "engine/perfdata/metadata.hpp"
#include "system/machine.hpp"

namespace perfhost::perfdata {

using Features = std::map<Feature, std::string>;

Features describe_machine(const kernel::Machine& machine);
// The node of each block of physical memory. Empty if sysfs does not say.
std::string encode_memory_topology(const kernel::Machine& machine);
std::string encode_text(std::string_view text);
std::string encode_text_list(std::span<const std::string> texts);
std::string encode_event_descriptions(std::span<const Event> events, kernel::ByteOrder order);

// A whole record. The build id feature is a run of these.
std::string encode_build_id(const BuildId& build_id, kernel::ByteOrder order);

}  // namespace perfhost::perfdata
