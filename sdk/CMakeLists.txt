add_library(perfhost-sdk INTERFACE)
add_library(perfhost::sdk ALIAS perfhost-sdk)
set_target_properties(perfhost-sdk PROPERTIES EXPORT_NAME sdk)
target_include_directories(perfhost-sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(perfhost-sdk INTERFACE cxx_std_20)
install(DIRECTORY include/perfhost TYPE INCLUDE COMPONENT sdk)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT sdk)

# The build folder has the package too, so a plugin can be built before anything is installed.
set(package_folder lib/cmake/perfhost)
set(built_package ${PROJECT_BINARY_DIR}/${package_folder})
file(GLOB package_files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cmake cmake/*)
foreach(file IN LISTS package_files)
  configure_file(cmake/${file} ${built_package}/${file} COPYONLY)
endforeach()
include(CMakePackageConfigHelpers)
write_basic_package_version_file(${built_package}/perfhost-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(TARGETS perfhost-sdk EXPORT perfhost-targets)
export(EXPORT perfhost-targets NAMESPACE perfhost:: FILE ${built_package}/perfhost-targets.cmake)
install(EXPORT perfhost-targets NAMESPACE perfhost:: DESTINATION ${package_folder} COMPONENT sdk)
install(DIRECTORY ${built_package}/ DESTINATION ${package_folder} COMPONENT sdk
  PATTERN perfhost-targets.cmake EXCLUDE)

configure_file(perfhost.pc.in perfhost.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/perfhost.pc DESTINATION lib/pkgconfig COMPONENT sdk)

include(cmake/PerfhostPlugin.cmake)
add_subdirectory(examples)
