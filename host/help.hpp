#pragma once

#include <span>
#include <string>

#include "option_parser.hpp"
#include "registry.hpp"

namespace perfhost::host {

std::string program_help(const Registry& registry, std::span<const Option> options);
std::string command_help(const Entry& command, const char* arguments,
                         std::span<const Option> options);

}  // namespace perfhost::host
