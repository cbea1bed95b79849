find_package(GTest REQUIRED)
include(GoogleTest)

foreach(fault TOO_NEW_ABI TOO_NEW_INTERFACE DUPLICATE UNDEFINED_SYMBOL FAILING)
  string(TOLOWER ${fault} name)
  add_library(${name} MODULE support/plugins/faulty.c)
  target_link_libraries(${name} PRIVATE perfhost::sdk)
  target_compile_definitions(${name} PRIVATE ${fault})
  set_target_properties(${name} PROPERTIES PREFIX "")
endforeach()
perfhost_add_plugin(greeter support/plugins/greeter.cpp)
perfhost_add_plugin(grouped support/plugins/grouped.cpp)
perfhost_add_plugin(threaded support/plugins/threaded.cpp)
perfhost_add_plugin(write-windows support/plugins/write_windows.cpp)

add_library(test-support STATIC support/simulated_machine.cpp support/sandbox.cpp
  support/sanitizers.cpp support/synthetic_recording.cpp support/clickhouse_cluster.cpp)
if(PERFHOST_SANITIZERS)
  set(runtime asan)
  if(PERFHOST_SANITIZERS MATCHES thread)
    set(runtime tsan)
  endif()
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
    OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(runtime ${resources}/lib/linux/libclang_rt.${runtime}-${CMAKE_SYSTEM_PROCESSOR}.so)
endif()
target_include_directories(test-support PUBLIC .)
target_link_libraries(test-support PUBLIC GTest::gmock_main fmt::fmt PRIVATE PkgConfig::zstd)
target_compile_definitions(test-support PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}" SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  SANITIZER_RUNTIME="${runtime}")
# Tests spend their time in the compiler, not in running.
target_compile_options(test-support PUBLIC -O0)

# add_suite(NAME LIBRARY...) makes NAME-tests from the sources in the folder that calls it.
function(add_suite name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}-tests ${sources})
  target_link_libraries(${name}-tests PRIVATE test-support ${ARGN})
  gtest_discover_tests(${name}-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

add_subdirectory(unit)
add_subdirectory(compatibility)
add_subdirectory(fuzz)
add_subdirectory(machines)

# What tests/commands/NAME builds is in $BUILD/tests/NAME.
file(GLOB lists CONFIGURE_DEPENDS commands/*/CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${folder} ${name})
endforeach()
