#pragma once

#include <memory>

#include "engine/rewrite/context.hpp"

namespace perfhost::rewrite {

// Writes an ELF image beside a jitdump file for each function in it, and maps each image where and
// when its function was loaded, so that any reader can name the code.
std::unique_ptr<Stage> make_jit_mapper(const Context& context);

}  // namespace perfhost::rewrite
