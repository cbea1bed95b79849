add_library(fuzz-targets STATIC targets.cpp seeds.cpp debug_sections.cpp machine_code.cpp)
target_link_libraries(fuzz-targets PUBLIC test-support
  PRIVATE perfhost-host perfconfig perfhost-engine pmu-reader PkgConfig::zstd)
target_compile_definitions(fuzz-targets PRIVATE
  PLUGIN_FOLDER="${PROJECT_BINARY_DIR}/${PERFHOST_PLUGIN_FOLDER}")

add_executable(fuzz-tests mutation_test.cpp)
target_link_libraries(fuzz-tests PRIVATE fuzz-targets)
gtest_discover_tests(fuzz-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

add_library(fuzzer-entry OBJECT fuzzer.cpp)
if(PERFHOST_SANITIZERS MATCHES fuzzer)
  add_executable(fuzzer $<TARGET_OBJECTS:fuzzer-entry>)
  target_link_libraries(fuzzer PRIVATE -fsanitize=fuzzer fuzz-targets)
endif()
