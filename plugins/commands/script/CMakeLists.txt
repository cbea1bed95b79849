# What `script` shares with the plugins that run scripts.
file(GLOB sources CONFIGURE_DEPENDS scripting/*.cpp)
add_library(script-support STATIC ${sources} data_source_text.cpp flow_text.cpp instruction_reader.cpp)
target_include_directories(script-support PUBLIC .)
target_link_libraries(script-support PUBLIC engine-profile fmt::fmt ${CMAKE_DL_LIBS})
# Zydis is loaded only for the fields that need it, so other runs do not pay for it.
find_package(Zydis REQUIRED)
set_source_files_properties(instruction_reader.cpp PROPERTIES
  COMPILE_DEFINITIONS ZYDIS_LIBRARY="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")

# script_language(NAME LIBRARY...) builds script-NAME.so from the folder NAME, and puts the modules
# that scripts import where it looks for them.
function(script_language name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  bundled_plugin(script-${name} SOURCES ${sources} LINK script-support ${ARGN})
  cmake_path(REPLACE_FILENAME PERFHOST_PLUGIN_FOLDER scripts/${name} OUTPUT_VARIABLE folder)
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/${name}/modules
    ${name}/modules/*.py ${name}/modules/*.pm)
  foreach(module IN LISTS modules)
    configure_file(${name}/modules/${module} ${PROJECT_BINARY_DIR}/${folder}/${module} COPYONLY)
  endforeach()
  install(DIRECTORY ${name}/modules/ DESTINATION ${folder})
endfunction()

include(${PROJECT_SOURCE_DIR}/config/cmake/Python.cmake)
if(pybind11_FOUND)
  script_language(python pybind11::embed)
  target_compile_definitions(plugin-script-python PRIVATE PYTHON_PROGRAM="${Python_EXECUTABLE}")
else()
  absent_plugin(script-python "Python's development files and pybind11" "command/1:script-python")
endif()

find_program(PERL_EXECUTABLE perl PATHS /usr/bin NO_DEFAULT_PATH)
if(NOT perl IN_LIST PERFHOST_WITHOUT)
  find_package(PerlLibs QUIET)
endif()
if(PERLLIBS_FOUND)
  script_language(perl ${PERL_LIBRARY})
  separate_arguments(PERL_EXTRA_C_FLAGS)
  list(FILTER PERL_EXTRA_C_FLAGS INCLUDE REGEX "^-[Df]")
  target_compile_options(plugin-script-perl PRIVATE ${PERL_EXTRA_C_FLAGS})
  target_include_directories(plugin-script-perl SYSTEM PRIVATE ${PERL_INCLUDE_PATH})
else()
  absent_plugin(script-perl libperl "command/1:script-perl")
endif()
