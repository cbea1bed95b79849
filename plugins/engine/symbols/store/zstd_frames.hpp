// Our feature sections hold protobuf messages in zstd frames.
#pragma once

#include <protozero/data_view.hpp>
#include <string>

namespace perfhost::embedded {

std::string deflate_frame(std::string_view message, int level);

// Takes a frame from the start of `frames`. Throws std::runtime_error if it is damaged or too
// large.
std::string inflate_frame(std::string_view& frames, std::size_t largest);

inline std::string_view view_of(protozero::data_view data) { return {data.data(), data.size()}; }

}  // namespace perfhost::embedded
