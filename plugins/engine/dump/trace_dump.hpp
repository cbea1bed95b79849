#pragma once

#include <perfhost/host.hpp>

#include "engine/dump/dump.hpp"

namespace perfhost::dump {

// As dump_records, with the packets of a hardware trace.
std::vector<std::string> dump_with_traces(const Host& host, perfdata::Input input,
                                          const std::function<void(std::string_view)>& write);

}  // namespace perfhost::dump
