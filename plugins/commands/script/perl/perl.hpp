#pragma once

#include "frontend/scripting/language.hpp"

namespace perfhost::script::perl {

constexpr std::string_view separator = "::";  // In a handler's name, after the subsystem.

std::unique_ptr<Handlers> load(const Launch& launch);

}  // namespace perfhost::script::perl
