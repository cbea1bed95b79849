# The traces are made by stepping through x86-64 programs.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" OR NOT LIBIPT)
  return()
endif()

add_library(trace-making STATIC making/pt_writer.cpp making/step_log.cpp making/trace_file.cpp)
target_include_directories(trace-making PUBLIC . ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(trace-making PRIVATE ${LIBIPT} ${LIBZYDIS})
add_suite(decoding trace-making)

add_executable(long-trace making/long_trace.cpp)
target_link_libraries(long-trace PRIVATE trace-making)

set(CMAKE_UNITY_BUILD OFF) # Tests name the source files of these.
add_executable(traced programs/traced.c)
add_executable(traced-static programs/traced.c)
target_compile_options(traced PRIVATE -O2)
target_compile_options(traced-static PRIVATE -O2)
target_link_options(traced-static PRIVATE -static)
add_library(simulated-pmu MODULE programs/simulated_pmu.c)
target_link_libraries(simulated-pmu PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(decoding-tests PRIVATE HELPERS="${CMAKE_CURRENT_BINARY_DIR}")
leave_out_sanitizers(traced traced-static simulated-pmu)
add_dependencies(decoding-tests traced traced-static simulated-pmu)
