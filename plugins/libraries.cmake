# The engine and the frontend are a few shared libraries, which promise no ABI. They are split by
# what they load, so that a command starts with no more than it needs.
cmake_path(GET PERFHOST_PLUGIN_FOLDER PARENT_PATH library_folder)

# Batches do not span folders, so that a new file rebuilds only its neighbours.
function(batch_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    list(APPEND in_${group} ${source})
    list(LENGTH in_${group} count)
    math(EXPR batch "(${count} - 1) / ${CMAKE_UNITY_BUILD_BATCH_SIZE}")
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group}_${batch})
  endforeach()
endfunction()

# private_library(NAME SOURCES PATTERN... [PUBLIC ...] [PRIVATE ...]) takes the files that match and
# that no earlier library has.
function(private_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "SOURCES;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library_SOURCES})
  list(REMOVE_ITEM sources "" ${taken_sources})
  set(taken_sources ${taken_sources} ${sources} PARENT_SCOPE)
  add_library(perfhost-${name} SHARED ${sources})
  target_link_libraries(perfhost-${name} PUBLIC ${library_PUBLIC} support PRIVATE ${library_PRIVATE})
  target_compile_options(perfhost-${name} PRIVATE -fno-semantic-interposition)
  target_link_options(perfhost-${name} PRIVATE ${linker} -Wl,-Bsymbolic -Wl,-z,nodelete
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/private.exports
    $<$<NOT:$<BOOL:${PERFHOST_SANITIZERS}>>:-Wl,--no-undefined>)
  set_target_properties(perfhost-${name} PROPERTIES
    CXX_VISIBILITY_PRESET default
    INSTALL_RPATH $ORIGIN
    BUILD_WITH_INSTALL_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${library_folder})
  install(TARGETS perfhost-${name} DESTINATION ${library_folder})
endfunction()

# Enough for `stat` and `list`.
private_library(base
  SOURCES engine/base/*.cpp engine/events/*.cpp engine/perfdata/*.cpp engine/capture/open/*.cpp
    engine/capture/count/*.cpp engine/capture/output/output_file.cpp
    engine/capture/output/provenance.cpp frontend/options/event_options.cpp
    frontend/options/target_options.cpp
  PUBLIC Threads::Threads
  PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,kernel-iface> PkgConfig::zstd)
target_include_directories(perfhost-base PUBLIC ${PROJECT_SOURCE_DIR}/kernel-iface)

private_library(code
  SOURCES engine/symbols/code/*.cpp engine/query/annotation/*.cpp engine/query/browsing/*.cpp
    engine/probes/*.cpp frontend/workflows/live_samples.cpp frontend/workflows/watcher.cpp
  PUBLIC perfhost-engine
  PRIVATE ${LIBZYDIS} ${LIBCAPSTONE})

private_library(scripting SOURCES frontend/scripting/*.cpp
  PUBLIC perfhost-engine PRIVATE ${CMAKE_DL_LIBS})

if(ncursesw_FOUND)
  private_library(terminal SOURCES frontend/terminal/*.cpp
    PUBLIC perfhost-code PRIVATE PkgConfig::ncursesw)
  # The macros of curses.h would reach the rest of a batch.
  set_source_files_properties(frontend/terminal/terminal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

private_library(engine
  SOURCES engine/*.cpp frontend/options/*.cpp frontend/workflows/*.cpp
  PUBLIC perfhost-base PkgConfig::libelf PkgConfig::libdw PkgConfig::libtraceevent
  PRIVATE PkgConfig::deflate PkgConfig::lzma PkgConfig::zlib PkgConfig::zstd ${LIBIBERTY}
    ${CMAKE_DL_LIBS})
# Zydis is loaded only when x86 code must be read, so other runs do not pay for it.
find_package(Zydis REQUIRED)
set_source_files_properties(engine/unwind/zydis.cpp PROPERTIES
  COMPILE_DEFINITIONS ZYDIS_LIBRARY="$<TARGET_SONAME_FILE_NAME:Zydis::Zydis>")
get_target_property(engine_sources perfhost-engine SOURCES)
batch_by_folder(perfhost-engine ${engine_sources})
