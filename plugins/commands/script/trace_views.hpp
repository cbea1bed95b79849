#pragma once

#include <perfhost/options.hpp>

#include "engine/model/read_settings.hpp"
#include "sample_style.hpp"

namespace perfhost::script {

// --call-trace and its fellows. Each stands for a choice of --itrace and of fields.
void declare_trace_views(Options& options, SampleStyle& style, model::ReadSettings& settings);

}  // namespace perfhost::script
