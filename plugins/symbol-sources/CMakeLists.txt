bundled_plugin(debuginfod SOURCES debuginfod.cpp LINK fmt::fmt ${CMAKE_DL_LIBS})
bundled_plugin(perf-map SOURCES perf_map.cpp)
