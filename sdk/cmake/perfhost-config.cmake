# What find_package(perfhost) reads in an installed tree.
enable_language(C) # Of the source that perfhost_add_pmu_plugin generates.
include("${CMAKE_CURRENT_LIST_DIR}/perfhost-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/PerfhostPlugin.cmake")
