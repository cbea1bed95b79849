#pragma once

#include <memory>

#include "engine/rewrite/context.hpp"
#include "engine/sources/records/decoded_sample.hpp"

namespace perfhost::rewrite {

// Lets the samples that are made from a hardware trace take its place. With `strips`, they are the
// only samples left.
std::unique_ptr<Stage> make_trace_replacer(const Context& context, bool strips);

// As a recording stores it.
std::string encode_sample(const sources::DecodedSample& sample, const events::Event& event);

}  // namespace perfhost::rewrite
