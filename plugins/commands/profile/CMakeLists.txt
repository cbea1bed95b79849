# What `profile --heap` preloads. It is C, so that it brings no C++ library into a program.
function(preloaded_library name)
  cmake_path(GET PERFHOST_PLUGIN_FOLDER PARENT_PATH library_folder)
  add_library(${name} SHARED
    preload/allocator.c preload/bell.c preload/blocks.c preload/sampling.c ${ARGN})
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PRIVATE -O2 -fno-builtin-malloc)
  target_link_libraries(${name} PRIVATE m Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${name} PRIVATE -Wl,-z,now)
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden
    UNITY_BUILD OFF
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${library_folder})
  leave_out_sanitizers(${name})
  add_dependencies(plugin-profile ${name})
  install(TARGETS ${name} DESTINATION ${library_folder})
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  preloaded_library(perfhost-heap)
  preloaded_library(perfhost-heap-new preload/operators.c)
  set_source_files_properties(preload/operators.c PROPERTIES COMPILE_OPTIONS -fexceptions)
endif()
