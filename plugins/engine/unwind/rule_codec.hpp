#pragma once

#include <optional>
#include <string>

#include "engine/unwind/rule.hpp"

namespace perfhost::embedded {

std::string encode_rule(const unwind::Rule& rule);
// Nothing if the bytes are damaged.
std::optional<unwind::Rule> decode_rule(std::string_view bytes);

}  // namespace perfhost::embedded
