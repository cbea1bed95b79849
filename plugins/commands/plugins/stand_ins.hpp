// What the host hands to an importer and a symbol source, for a check. These keep nothing.
#pragma once

#include <perfhost/importer.h>
#include <perfhost/symbol_source.h>

#include <perfhost/host.hpp>
#include <string_view>

namespace perfhost::plugins {

perfhost_import discarding_import(const Host& host, std::string_view content);

// Its processes have written no files.
perfhost_symbol_list discarding_symbol_list();

}  // namespace perfhost::plugins
