# Private libraries of the bundled commands. They promise no ABI, and each command links its own
# copy of what it uses.
function(engine_library name)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "" "PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(engine-${name} STATIC ${sources})
  target_include_directories(engine-${name} PUBLIC .)
  target_link_libraries(engine-${name}
    PUBLIC ${library_PUBLIC} support PRIVATE ${library_PRIVATE} fmt::fmt)
endfunction()

engine_library(events PUBLIC kernel-iface perfhost::sdk)
engine_library(isolation PUBLIC kernel-iface perfhost::sdk)
engine_library(perfdata PUBLIC kernel-iface Threads::Threads
  PRIVATE engine-events engine-symbols PkgConfig::zstd)
engine_library(symbols
  PUBLIC kernel-iface perfhost::sdk PkgConfig::libelf PkgConfig::libdw
  PRIVATE Boost::headers PkgConfig::lzma PkgConfig::zlib ${LIBIBERTY} ${CMAKE_DL_LIBS})
engine_library(unwind PUBLIC engine-symbols)
engine_library(embedded PUBLIC engine-unwind PRIVATE PkgConfig::zstd)
engine_library(tracing
  PUBLIC engine-perfdata perfhost::sdk PkgConfig::libtraceevent PRIVATE ${CMAKE_DL_LIBS})
engine_library(decoding PUBLIC engine-perfdata engine-symbols PRIVATE engine-events)
engine_library(profile PUBLIC engine-decoding engine-tracing engine-embedded perfhost::sdk Boost::headers)
engine_library(live PUBLIC engine-profile)
engine_library(grouping PUBLIC engine-profile)
engine_library(cache PUBLIC engine-symbols perfhost::sdk PRIVATE engine-perfdata)
engine_library(inventory PUBLIC engine-profile)
engine_library(annotation PUBLIC engine-grouping PRIVATE ${LIBZYDIS} ${LIBCAPSTONE})
engine_library(probing PUBLIC engine-annotation)
engine_library(counts PUBLIC engine-perfdata engine-events)
engine_library(capture
  PUBLIC engine-counts Boost::headers PRIVATE engine-cache engine-decoding engine-inventory engine-live)
engine_library(browsing PUBLIC engine-annotation)
target_include_directories(engine-browsing PRIVATE ../formats) # A cell reads as it does in text.
if(ncursesw_FOUND)
  engine_library(screen PUBLIC engine-browsing PRIVATE PkgConfig::ncursesw)
  # The macros of curses.h would reach the rest of a batch.
  set_source_files_properties(screen/terminal.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
engine_library(watching PUBLIC engine-browsing engine-capture engine-live)

bundled_plugin(analysis SOURCES service/analysis.cpp LINK engine-grouping)
