# Programs to profile. Their flags are part of what is tested, so the project's are left out.
set(CMAKE_CXX_FLAGS "")
set(CMAKE_CXX_FLAGS_RELEASE "")
set(CMAKE_EXE_LINKER_FLAGS "")
# A cached object would name the source folder of whichever checkout built it first.
set(CMAKE_CXX_COMPILER_LAUNCHER "")

function(add_subject name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -O2 -g ${ARGN})
  target_link_options(${name} PRIVATE -Wl,--build-id)
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

add_subject(demo-program demo.cpp -O0 -fno-omit-frame-pointer)

if(PERFHOST_BUILD_TESTS)
  add_subject(known-counts known_counts.cpp)
  target_link_options(known-counts PRIVATE -no-pie)
  add_subject(without-perf-events without_perf_events.cpp)
  add_subject(tree-fp call_tree.cpp -O0 -fno-omit-frame-pointer)
  add_subject(tree-optimised call_tree.cpp -fomit-frame-pointer)
  add_subject(tree-fixed-address call_tree.cpp -fomit-frame-pointer)
  target_link_options(tree-fixed-address PRIVATE -no-pie)
  add_subject(tree-without-build-id call_tree.cpp)
  target_link_options(tree-without-build-id PRIVATE -Wl,--build-id=none)
endif()
