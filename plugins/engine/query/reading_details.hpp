#pragma once

namespace perfhost::query {

class Recording;

// For -v, once it has been read: what it held, and where each file's names were found.
void tell_of_reading(Recording& recording);

}  // namespace perfhost::query
