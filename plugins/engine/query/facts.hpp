#pragma once

#include <string>
#include <string_view>

#include "engine/model/sample_source.hpp"

namespace perfhost::query {

// As profile.h says of `fact`. Printable.
std::string fact_of(const model::SampleSource& source, std::string_view name);

}  // namespace perfhost::query
