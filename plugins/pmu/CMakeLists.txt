# PMU plugins see the SDK and no engine.
add_library(pmu-reader STATIC
  tables/encoding.cpp tables/event_folder.cpp tables/facts.cpp tables/fields.cpp
  tables/json_entry.cpp tables/map_file.cpp tables/packer.cpp tables/perfmon.cpp
  tables/perfmon_formula.cpp tables/text_file.cpp)
target_include_directories(pmu-reader PUBLIC ..  ${PROJECT_SOURCE_DIR}/sdk/cmake)
target_link_libraries(pmu-reader PUBLIC
  perfhost::sdk Boost::headers fmt::fmt nlohmann_json::nlohmann_json)

add_executable(perfhost-pmu-tables
  tool/basic_metrics.cpp tool/c_source.cpp tool/importer.cpp tool/main.cpp)
add_executable(perfhost::pmu-tables ALIAS perfhost-pmu-tables)
target_link_libraries(perfhost-pmu-tables PRIVATE pmu-reader Boost::program_options)
set_target_properties(perfhost-pmu-tables PROPERTIES
  EXPORT_NAME pmu-tables
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
install(TARGETS perfhost-pmu-tables EXPORT perfhost-targets COMPONENT sdk)

bundled_plugin(folder
  SOURCES folder/folder.cpp ${PROJECT_SOURCE_DIR}/sdk/cmake/packed_tables.c LINK pmu-reader)
bundled_plugin(memory-events SOURCES memory/memory.cpp LINK fmt::fmt)
if(LIBPFM)
  bundled_plugin(libpfm4
    SOURCES libpfm4/cpus.cpp libpfm4/libpfm4.cpp libpfm4/library.cpp LINK ${LIBPFM} fmt::fmt)
else()
  absent_plugin(libpfm4 libpfm "pmu/1:libpfm4")
endif()

set(PERFHOST_PMU_EVENTS "" CACHE PATH
  "Linux's tools/perf/pmu-events/arch, to build the plugins of event tables from")

# Further arguments go to the tool.
function(bundled_tables name architecture summary)
  set(config ${PROJECT_SOURCE_DIR}/config/pmu)
  set(metrics ${config}/${architecture}-metrics.json)
  set(more_cpus ${config}/${architecture}-more-cpus.csv)
  set(inputs ${metrics})
  if(PERFHOST_PMU_EVENTS)
    set(folder ${PERFHOST_PMU_EVENTS}/${architecture})
    # Another release of Linux may lack an event that one of our formulas names.
    set(options --optional-metrics ${metrics})
    if(EXISTS ${more_cpus})
      list(APPEND options --more-cpus ${more_cpus})
      list(APPEND inputs ${more_cpus})
    endif()
  else()
    set(folder ${config}/${architecture})
    set(options --metrics ${metrics})
  endif()
  _perfhost_pmu_sources(sources ${name} ${folder}
    OPTIONS --summary ${summary} ${options} ${ARGN} DEPENDS ${inputs})
  bundled_plugin(${name} SOURCES ${sources})
endfunction()

bundled_tables(x86 x86 "Events and metrics of Intel and AMD CPUs")
foreach(generation 8 9 10)
  bundled_tables(power${generation} powerpc "Events and metrics of POWER${generation}"
    --only power${generation})
endforeach()
bundled_tables(arm64 arm64 "Events and metrics of 64-bit ARM CPUs")
