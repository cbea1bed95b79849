cmake_minimum_required(VERSION 3.25)
project(perfhost VERSION 1.0.0 LANGUAGES C CXX)

option(PERFHOST_BUILD_TESTS "Build the tests" OFF)
option(PERFHOST_WARNINGS_AS_ERRORS "Fail on compiler warnings" ON)
set(PERFHOST_SANITIZERS "" CACHE STRING "As for clang's -fsanitize, such as address,undefined")

include(GNUInstallDirs)
include(config/cmake/Compiler.cmake)
include(config/cmake/Dependencies.cmake)

# The same under the build folder and the install prefix, so the host finds it either way.
set(PERFHOST_PLUGIN_FOLDER lib/perfhost/plugins)
# Others' plugins have a folder beside it, so that their files never replace ours, nor ours theirs.
set(PERFHOST_SITE_PLUGINS site-plugins)

add_subdirectory(sdk)
add_subdirectory(host)
add_subdirectory(kernel-iface)
add_subdirectory(plugins)
add_subdirectory(host/python)
add_subdirectory(config/packaging)

add_subdirectory(tests/performance tests/benchmarks)
add_subdirectory(tests/support/programs tests/programs)
if(PERFHOST_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
