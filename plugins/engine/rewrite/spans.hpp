#pragma once

#include <perfhost/analysis.h>

#include "engine/query/recording.hpp"

namespace perfhost::rewrite {

// Copies a recording with other samples. analysis.h in the SDK says what they hold.
void write_spans(const Host& host, const query::Recording& recording,
                 const perfhost_span_recording& content);

}  // namespace perfhost::rewrite
