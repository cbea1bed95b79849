add_library(perfhost-sdk INTERFACE)
add_library(perfhost::sdk ALIAS perfhost-sdk)
target_include_directories(perfhost-sdk INTERFACE include)
install(DIRECTORY include/perfhost TYPE INCLUDE)

include(cmake/PerfhostPlugin.cmake)
add_subdirectory(examples)
