// What a selection takes from a store, without its stacks.
#pragma once

#include <perfhost/store.hpp>

namespace perfhost::sources {

// The series of the selection, apart by process, by state and by the labels that it matches. Throws
// an error that says why if there are none, and warns of a value that matches nothing.
std::vector<SeriesSummary> survey_selection(const Host& host, Store& store,
                                            const std::string& location, StoreSelection selection);

// Those of the selection's series, in order.
std::vector<std::string> label_names_in(Store& store, StoreSelection selection);

// From the start of the first window to the end of the last, with all the samples.
SeriesSummary whole_of(std::span<const SeriesSummary> summaries);

}  // namespace perfhost::sources
