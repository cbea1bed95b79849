# `import perfhost`: a second host, which reads recordings through the SDK's analysis interface.
include(${PROJECT_SOURCE_DIR}/config/cmake/Python.cmake)
if(NOT pybind11_FOUND)
  return()
endif()

set(package lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/dist-packages/perfhost)
file(RELATIVE_PATH plugins_from_package /${package} /${PERFHOST_PLUGIN_FOLDER})

Python_add_library(python-module MODULE WITH_SOABI embedded_host.cpp module.cpp)
# The executable's static copy of this is not position-independent.
find_library(SHARED_PROGRAM_OPTIONS libboost_program_options.so REQUIRED)
target_link_libraries(python-module PRIVATE perfhost-host ${SHARED_PROGRAM_OPTIONS} pybind11::headers)
target_compile_definitions(python-module PRIVATE
  PERFHOST_PLUGINS_FROM_PACKAGE="${plugins_from_package}")
set_target_properties(python-module PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${package})
add_dependencies(bundled-plugins python-module)
install(TARGETS python-module DESTINATION ${package})

foreach(file __init__.py __init__.pyi py.typed)
  configure_file(perfhost/${file} ${PROJECT_BINARY_DIR}/${package}/${file} COPYONLY)
  install(FILES perfhost/${file} DESTINATION ${package})
endforeach()
