#pragma once

#include <functional>
#include <string>

#include "perfconfig/files.hpp"

namespace perfhost::config {

// Replaces the file's text with what `edit` makes of it, at once or not at all. It follows a
// symbolic link, keeps the mode and owner, and waits its turn with others that do the same.
void rewrite(const perfconfig::File& file, const std::function<std::string(std::string)>& edit);

}  // namespace perfhost::config
