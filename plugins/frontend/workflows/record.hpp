// What `record` does with its files once they are written.
#pragma once

#include <optional>
#include <perfhost/host.hpp>

#include "engine/rewrite/embedding.hpp"
#include "engine/symbols/store/held_files.hpp"

namespace perfhost {

void embed_symbols_in(const Host& host, const std::string& path, const symbols::HeldFiles& held,
                      rewrite::Extent extent);

// Warns of an empty recording, of unnamed code, and of cut or absent stacks. Returns true if there
// was nothing to say.
bool sum_up_quality(const Host& host, const std::string& path, const symbols::HeldFiles& held);

}  // namespace perfhost
