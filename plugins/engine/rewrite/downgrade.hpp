#pragma once

#include <memory>

#include "engine/rewrite/context.hpp"

namespace perfhost::rewrite {

// Takes out what later versions of Linux and perf have added, and perf 6.1 would stop at or
// misread.
std::unique_ptr<Stage> make_downgrade(const Context& context);

// The event as it is once its samples have passed that stage.
events::Event downgraded(events::Event event);

// In a pipe, perf reads past the end of a CPU topology of an older form. This fills it up with
// "unknown".
std::string completed_topology(const perfdata::Metadata& metadata, std::string content);

}  // namespace perfhost::rewrite
