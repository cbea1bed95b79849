#pragma once

#include <perfhost/profile.h>

#include <optional>

#include "engine/model/batch.hpp"
#include "engine/model/process_history.hpp"

namespace perfhost::sources {

// A record that has been played, as the SDK tells it. Nothing if it is of another kind.
std::optional<perfhost_change> change_of(const model::OtherRecord& other, kernel::Record record,
                                         model::ProcessHistory& history);

}  // namespace perfhost::sources
