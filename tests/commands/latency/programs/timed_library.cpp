#include "timed.hpp"

std::uint64_t in_library(long microseconds) { return nap(microseconds); }
