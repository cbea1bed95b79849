// A recorder that unwinds ends a cut chain in a made-up kernel function, whose name says why. Every
// reader of KSYMBOL records shows that name, and any other shows an unknown root.
#pragma once

#include <string>
#include <string_view>

#include "engine/model/cut.hpp"

namespace perfhost::sources {

std::string name_of_mark(const model::Cut& cut);
model::Cut cut_of_mark(std::string_view name);  // None for any other name.

}  // namespace perfhost::sources
