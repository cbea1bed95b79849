# perfhost_add_plugin(NAME SOURCE...) builds NAME.so, which exports the entry point alone.
function(perfhost_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE perfhost::sdk)
  target_link_options(${name} PRIVATE
    -Wl,--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.exports)
  # A sanitizer's runtime lives in the host.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize" AND NOT PERFHOST_SANITIZERS)
    target_link_options(${name} PRIVATE -Wl,--no-undefined)
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()

# perfhost_add_pmu_plugin(NAME FOLDER) builds NAME.so from a folder of pmu-events JSON and its
# mapfile.csv. A bad table fails the build.
function(perfhost_add_pmu_plugin name folder)
  _perfhost_pmu_sources(sources ${name} "${folder}")
  perfhost_add_plugin(${name} ${sources})
endfunction()

# Sets `result` to the sources of such a plugin. OPTIONS go to the tool, and DEPENDS are the files
# that they name.
function(_perfhost_pmu_sources result name folder)
  cmake_parse_arguments(PARSE_ARGV 3 tool "" "" "OPTIONS;DEPENDS")
  cmake_path(ABSOLUTE_PATH folder NORMALIZE)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${name}.generated.c")

  string(REGEX REPLACE "([][*?])" "[\\1]" literal "${folder}")
  file(GLOB_RECURSE tables FOLLOW_SYMLINKS CONFIGURE_DEPENDS
    "${literal}/*.[Jj][Ss][Oo][Nn]" "${literal}/*.tsv" "${literal}/mapfile.csv")
  list(FILTER tables EXCLUDE REGEX "/(CMakeFiles/.*|\\.cmake/api/.*|compile_commands.json)$")
  # The list is an input too: taking a file away makes no other file newer.
  file(GENERATE OUTPUT "${source}.inputs" CONTENT "${tables}")

  # A cross build cannot run the tool that it makes.
  set(tool perfhost::pmu-tables)
  if(PERFHOST_PMU_TABLES_TOOL)
    set(tool "${PERFHOST_PMU_TABLES_TOOL}")
  endif()
  add_custom_command(OUTPUT "${source}"
    COMMAND ${tool} source "${folder}" "${source}" --name ${name} ${tool_OPTIONS}
    DEPENDS ${tool} "${source}.inputs" ${tables} ${tool_DEPENDS}
    COMMENT "Reading the event tables of ${name}"
    VERBATIM)
  set_source_files_properties("${source}" PROPERTIES
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(${result} "${source}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/packed_tables.c" PARENT_SCOPE)
endfunction()
