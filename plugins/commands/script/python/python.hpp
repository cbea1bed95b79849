#pragma once

#include "frontend/scripting/language.hpp"

namespace perfhost::script::python {

constexpr std::string_view separator = "__";  // In a handler's name, after the subsystem.

std::unique_ptr<Handlers> load(const Launch& launch);

}  // namespace perfhost::script::python
