# This folder also builds alone, against an installed perfhost.
if(NOT TARGET perfhost::sdk)
  cmake_minimum_required(VERSION 3.25)
  project(perfhost-examples LANGUAGES C CXX)
  find_package(perfhost 1.0 REQUIRED)
endif()

perfhost_add_plugin(accesses accesses.cpp)
perfhost_add_plugin(builds builds.cpp)
perfhost_add_plugin(collapse collapse.cpp)
perfhost_add_plugin(depths depths.cpp)
perfhost_add_plugin(fibers fibers.cpp)
perfhost_add_plugin(fortran fortran.cpp)
perfhost_add_plugin(listing listing.cpp)
perfhost_add_plugin(markdown markdown.cpp)
perfhost_add_plugin(mirror mirror.cpp)
perfhost_add_plugin(namespace namespace.cpp)
perfhost_add_plugin(page page.c)
perfhost_add_plugin(ticker ticker.cpp)
perfhost_add_plugin(waits waits.cpp)
perfhost_add_pmu_plugin(acme vendor-events)

add_custom_target(examples
  DEPENDS acme builds collapse depths fibers fortran listing markdown mirror namespace page ticker
    waits)
add_dependencies(examples accesses)
