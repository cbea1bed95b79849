#pragma once

#include <optional>
#include <string>

#include "engine/unwind/rule.hpp"

namespace perfhost::unwind {

std::string encode_rule(const Rule& rule);
// Nothing if the bytes are damaged.
std::optional<Rule> decode_rule(std::string_view bytes);

}  // namespace perfhost::unwind
