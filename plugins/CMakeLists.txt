add_custom_target(bundled-plugins)

# Only lld drops a shared library whose callers were all discarded. Each one slows a command's start.
include(CheckLinkerFlag)
check_linker_flag(CXX -fuse-ld=lld PERFHOST_HAS_LLD)
set(linker $<$<BOOL:${PERFHOST_HAS_LLD}>:-fuse-ld=lld>)

# bundled_plugin(NAME SOURCES ... [LINK ...]) builds NAME.so where the host will look for it.
function(bundled_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "SOURCES;LINK")
  perfhost_add_plugin(plugin-${name} ${plugin_SOURCES})
  target_link_libraries(plugin-${name} PRIVATE ${plugin_LINK} support)
  target_link_options(plugin-${name} PRIVATE ${linker})
  set_target_properties(plugin-${name} PROPERTIES
    OUTPUT_NAME ${name}
    INSTALL_RPATH $ORIGIN/..
    BUILD_WITH_INSTALL_RPATH ON # Or CMake adds an empty entry, which is the working directory.
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_FOLDER})
  add_dependencies(bundled-plugins plugin-${name})
  install(TARGETS plugin-${name} DESTINATION ${PERFHOST_PLUGIN_FOLDER})
endfunction()

# absent_plugin(NAME NEEDS PROVIDER...) takes the place of NAME.so when the build lacks a library. A
# provider is its interface id, any selector, a colon and its name.
function(absent_plugin name needs)
  message(STATUS "Leaving out the plugin ${name}: it needs ${needs}")
  list(TRANSFORM ARGN REPLACE "(.*):(.*)" "PROVIDE(\"absent/1 \\1\", \"\\2\", \"${needs}\", NULL)")
  list(JOIN ARGN " " providers)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/absent-${name})
  file(CONFIGURE OUTPUT ${folder}/absent_providers.h
    CONTENT "#define ABSENT_PROVIDERS(PROVIDE) ${providers}\n")
  bundled_plugin(${name} SOURCES ${PROJECT_SOURCE_DIR}/plugins/absent.c)
  target_include_directories(plugin-${name} PRIVATE ${folder})
endfunction()

# bpf_plugin(NAME PROGRAM PROVIDER...) builds loader.cpp with that BPF program inside it.
function(bpf_plugin name program)
  if(NOT libbpf_FOUND OR NOT BPF_CLANG OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
    absent_plugin(${name} "libbpf-dev and clang, on x86-64 or arm64" ${ARGN})
    return()
  endif()

  # Clang has no system headers for BPF, so it borrows those of the machine that the plugin is for.
  list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE system_headers)
  cmake_path(REPLACE_EXTENSION program LAST_ONLY o OUTPUT_VARIABLE object)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${object})
  add_custom_command(OUTPUT ${object}
    COMMAND ${BPF_CLANG} -target bpf -mcpu=v2 -O2 -g -Wall
            $<$<BOOL:${PERFHOST_WARNINGS_AS_ERRORS}>:-Werror>
            -DTARGET_${CMAKE_SYSTEM_PROCESSOR} -I${PROJECT_SOURCE_DIR}/plugins ${system_headers}
            -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${program} -o ${object}
    DEPENDS ${program}
    DEPFILE ${object}.d
    COMMENT "Building the BPF program ${program}"
    COMMAND_EXPAND_LISTS VERBATIM)

  bundled_plugin(${name} SOURCES loader.cpp LINK PkgConfig::libbpf)
  set_source_files_properties(loader.cpp PROPERTIES
    OBJECT_DEPENDS ${object} COMPILE_DEFINITIONS BPF_OBJECT="${object}")
endfunction()

# Adds each folder under the current one that has a CMakeLists.txt of its own.
function(add_own_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(support)
include(libraries.cmake)
foreach(folder commands decoders demanglers formats importers pmu services sort-keys stack-filters
    stores symbol-sources unwinders)
  add_subdirectory(${folder})
endforeach()
