#include "runtimes.hpp"
