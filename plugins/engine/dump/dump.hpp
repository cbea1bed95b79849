#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/perfdata/reader.hpp"

namespace perfhost::dump {

// What -D shows: the bytes and the fields of every record, in the order of the file, up to any
// damage. Returns the warnings about damaged or lost data. `add` may write more about each record.
std::vector<std::string> dump_records(perfdata::Input input,
                                      const std::function<void(std::string_view)>& write,
                                      const perfdata::Reader::Observer& add = {});

}  // namespace perfhost::dump
