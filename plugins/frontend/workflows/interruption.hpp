#pragma once

namespace perfhost::frontend {

// From now on the first SIGINT, SIGTERM or SIGHUP is only noted, so that a database can be left in
// order. A second one ends the process.
void defer_interruption();

// Throws an Error without a message, and with the status that the signal would have given.
void stop_if_interrupted();

}  // namespace perfhost::frontend
