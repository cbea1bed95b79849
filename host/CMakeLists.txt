# The config command links this too, so that it writes what the host reads.
add_library(perfconfig STATIC perfconfig/files.cpp perfconfig/syntax.cpp)
target_include_directories(perfconfig PUBLIC .)
target_link_libraries(perfconfig PRIVATE kernel-iface fmt::fmt)

add_library(perfhost-host STATIC
  command_options.cpp completion.cpp discovery.cpp dispatcher.cpp help.cpp host_interface.cpp
  loader.cpp manifest.cpp option_parser.cpp registry.cpp settings.cpp)
target_include_directories(perfhost-host INTERFACE .)
target_link_libraries(perfhost-host
  PUBLIC perfhost::sdk support
  PRIVATE kernel-iface perfconfig Boost::program_options fmt::fmt ${CMAKE_DL_LIBS})
file(RELATIVE_PATH plugins_from_bin /${CMAKE_INSTALL_BINDIR} /${PERFHOST_PLUGIN_FOLDER})
target_compile_definitions(perfhost-host PRIVATE
  BOOST_DLL_USE_STD_FS
  PERFHOST_PLUGINS_FROM_BIN="${plugins_from_bin}"
  PERFHOST_SITE_PLUGINS="${PERFHOST_SITE_PLUGINS}"
  PERFHOST_VERSION="${PROJECT_VERSION}")

add_executable(perfhost main.cpp)
target_link_libraries(perfhost PRIVATE perfhost-host)
set_target_properties(perfhost PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
install(TARGETS perfhost)
install(FILES ${PROJECT_SOURCE_DIR}/config/perfconfig DESTINATION ${CMAKE_INSTALL_DATADIR}/perfhost)
