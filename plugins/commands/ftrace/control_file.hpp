// The files of tracefs that hold settings.
#pragma once

#include <string>

namespace perfhost::ftrace {

// What one holds, as it would be written back. An empty list is empty, whatever its file says.
std::string setting_in(std::string_view content);

// These three throw std::system_error.
std::string read_setting(const std::string& path);
void write_setting(const std::string& path, const std::string& value);
void extend_setting(const std::string& path, const std::string& item);  // For a list.

}  // namespace perfhost::ftrace
