cmake_minimum_required(VERSION 3.25)
project(@NAME@ LANGUAGES @LANGUAGE@)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo)
endif()

find_package(perfhost 1.0 REQUIRED HINTS [[@PREFIX@]])
@TARGET@
install(TARGETS @NAME@ DESTINATION lib/perfhost/site-plugins)
