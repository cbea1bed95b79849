#include "unwinders/java/hotspot.hpp"

PERFHOST_PLUGIN(perfhost::unwinder<perfhost::java::HotSpot>(
    "java", "The interpreted, compiled and inlined methods of a HotSpot JVM"))
