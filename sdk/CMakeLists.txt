add_library(perfhost-sdk INTERFACE)
add_library(perfhost::sdk ALIAS perfhost-sdk)
set_target_properties(perfhost-sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(perfhost-sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
install(DIRECTORY include/perfhost TYPE INCLUDE COMPONENT sdk)

set(package_folder lib/cmake/perfhost)
install(TARGETS perfhost-sdk EXPORT perfhost-targets)
install(EXPORT perfhost-targets NAMESPACE perfhost:: DESTINATION ${package_folder} COMPONENT sdk)
install(DIRECTORY cmake/ DESTINATION ${package_folder} COMPONENT sdk)

include(cmake/PerfhostPlugin.cmake)
add_subdirectory(examples)
