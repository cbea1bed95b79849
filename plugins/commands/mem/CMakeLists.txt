bundled_plugin(mem SOURCES mem.cpp)
target_sources(plugin-record PRIVATE memory_events.cpp)
target_sources(plugin-report PRIVATE access_list.cpp)
