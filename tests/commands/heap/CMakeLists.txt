# A cached object would name another checkout's folder.
set(CMAKE_CXX_COMPILER_LAUNCHER "")

add_executable(known-heap programs/known_heap.cpp)
add_executable(known-heap-static programs/known_heap.cpp)
target_link_options(known-heap-static PRIVATE -static)
add_executable(heap-cases programs/heap_cases.c)
add_executable(heap-cases-own programs/heap_cases.c programs/own_allocator.c)
add_library(own-allocator MODULE programs/own_allocator.c)

set(programs known-heap known-heap-static heap-cases heap-cases-own own-allocator)
foreach(program IN LISTS programs)
  target_compile_definitions(${program} PRIVATE _GNU_SOURCE)
  target_compile_options(${program} PRIVATE -O2 -fno-builtin -fno-optimize-sibling-calls)
  target_link_libraries(${program} PRIVATE Threads::Threads)
endforeach()
set_target_properties(${programs} PROPERTIES UNITY_BUILD OFF)
leave_out_sanitizers(${programs})

add_suite(heap)
add_dependencies(heap-tests ${programs})
