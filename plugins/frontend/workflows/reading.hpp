// Opens recordings, for every command that reads samples.
#pragma once

#include <perfhost/host.hpp>
#include <string>

#include "engine/perfdata/input.hpp"
#include "engine/query/recording.hpp"

namespace perfhost::frontend {

// With what the settings say of all that `paths` leaves open.
symbols::SearchPaths with_settings(const Host& host, symbols::SearchPaths paths);

// Adds what the settings, the options of stack filters and the terminal say.
model::ReadSettings with_settings(const Host& host, model::ReadSettings settings);

// A perf.data, or any file that an importer knows.
query::Recording open_recording(const Host& host, perfdata::Input input,
                                const model::ReadSettings& settings);

// Any of those, or a store with or without a selection. The arguments are as for Input::open.
query::Recording open_recording(const Host& host, const std::string& path, bool force,
                                const model::ReadSettings& settings);

// Whether that is a store's URL, or has a selection. Such a name cannot be opened as a file.
bool is_selection(const std::string& path);

// For what needs the records themselves.
query::Recording open_perf_data(const Host& host, perfdata::Input input,
                                const model::ReadSettings& settings);

// What --header shows, a line a fact.
std::string describe_header(const query::Recording& recording, bool with_topology = false);

}  // namespace perfhost::frontend
