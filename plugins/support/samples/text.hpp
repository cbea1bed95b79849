#pragma once

#include <string>
#include <string_view>

namespace perfhost::samples {

// A payload or a source path may hold any bytes. This drops those that are not UTF-8.
std::string valid_utf8(std::string_view text);

// With its quotes.
std::string json_string(std::string_view text);

// Two digits a byte, as build ids are written.
std::string hexadecimal(std::string_view bytes);

}  // namespace perfhost::samples
