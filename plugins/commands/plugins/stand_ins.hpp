// What the host hands to an importer, a symbol source and an unwinder, for a check. These keep
// nothing.
#pragma once

#include <perfhost/importer.h>
#include <perfhost/symbol_source.h>
#include <perfhost/unwinder.h>

#include <perfhost/host.hpp>
#include <string_view>

namespace perfhost::plugins {

perfhost_import discarding_import(const Host& host, std::string_view content);

// Its processes have written no files.
perfhost_symbol_list discarding_symbol_list();

// It has every symbol, so that an unwinder which looks for one takes it. It points at `image`.
perfhost_code_file code_file_of(std::string_view& image);
// None of its registers or memory is known.
perfhost_unwind_frame blank_frame(const perfhost_code_place& place);

}  // namespace perfhost::plugins
