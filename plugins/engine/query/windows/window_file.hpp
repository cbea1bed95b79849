// A window as the agent keeps it on disk: a mark with a version, and one zstd frame with a
// checksum. The file never leaves its machine, so numbers are in that machine's byte order.
#pragma once

#include <perfhost/stored_profile.hpp>

namespace perfhost::windows {

std::string pack_window(const Window& window);
// Throws std::runtime_error if it is damaged.
Window unpack_window(std::string_view file);

// The same for what is inside the frame.
std::string encode_window(const Window& window);
Window decode_window(std::string_view bytes);

}  // namespace perfhost::windows
