add_library(fuzz-targets STATIC targets.cpp seeds.cpp debug_sections.cpp machine_code.cpp)
target_link_libraries(fuzz-targets PUBLIC test-support
  PRIVATE perfhost-host perfconfig perfhost-engine pmu-reader PkgConfig::zstd)
target_compile_definitions(fuzz-targets PRIVATE
  PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_FOLDER}")

# Without the build's flags, since a sanitizer would make it large.
add_custom_command(OUTPUT seed_library.so DEPENDS seed_library.c
  COMMAND ${CMAKE_C_COMPILER} -shared -fPIC -nostdlib -s -Wl,-z,noseparate-code,-z,norelro
    ${CMAKE_CURRENT_SOURCE_DIR}/seed_library.c -o seed_library.so)
target_sources(fuzz-targets PRIVATE function_targets.cpp seed_library.so)
target_compile_definitions(fuzz-targets PRIVATE
  SEED_LIBRARY="${CMAKE_CURRENT_BINARY_DIR}/seed_library.so")

target_sources(fuzz-targets PRIVATE ftrace_text.cpp
  ${PROJECT_SOURCE_DIR}/plugins/commands/ftrace/kernel_text.cpp)

add_custom_command(OUTPUT seed_module.ko DEPENDS seed_library.c
  COMMAND ${CMAKE_C_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/seed_library.c -o seed_module.ko)
target_sources(fuzz-targets PRIVATE kernel_code.cpp seed_module.ko)
target_compile_definitions(fuzz-targets PRIVATE
  SEED_MODULE="${CMAKE_CURRENT_BINARY_DIR}/seed_module.ko")

target_sources(fuzz-targets PRIVATE other_tools.cpp)
target_link_libraries(fuzz-targets PRIVATE perfhost-code)

target_sources(fuzz-targets PRIVATE python_memory.cpp selection.cpp)
target_link_libraries(fuzz-targets PRIVATE python-frames)
target_sources(fuzz-targets PRIVATE node_memory.cpp)
target_link_libraries(fuzz-targets PRIVATE v8-reader)
target_sources(fuzz-targets PRIVATE spe_trace.cpp)
target_link_libraries(fuzz-targets PRIVATE spe-records)

target_sources(fuzz-targets PRIVATE clickhouse.cpp)
target_sources(fuzz-targets PRIVATE java_image.cpp java_memory.cpp)
target_link_libraries(fuzz-targets PRIVATE hotspot)

target_sources(fuzz-targets PRIVATE agent_targets.cpp)

add_executable(fuzz-tests mutation_test.cpp)
target_link_libraries(fuzz-tests PRIVATE fuzz-targets)
gtest_discover_tests(fuzz-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_library(fuzzer-entry OBJECT fuzzer.cpp)
if(PERFHOST_SANITIZERS MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzzer-entry>)
  target_link_libraries(fuzzer PRIVATE -fsanitize=fuzzer fuzz-targets)
endif()
