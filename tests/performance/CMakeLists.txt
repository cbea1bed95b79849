# As for the programs to profile: the flags are part of what is measured, and a cached object would
# name another checkout's folder.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g")
set(CMAKE_CXX_COMPILER_LAUNCHER "")
set(CMAKE_UNITY_BUILD OFF)

foreach(name workload workload-fp)
  add_executable(${name} EXCLUDE_FROM_ALL workload.cpp)
  target_link_libraries(${name} PRIVATE Threads::Threads nlohmann_json::nlohmann_json)
  target_link_options(${name} PRIVATE -Wl,--build-id)
endforeach()
target_compile_options(workload-fp PRIVATE -fno-omit-frame-pointer)

add_executable(allocating EXCLUDE_FROM_ALL allocating.cpp)
target_link_libraries(allocating PRIVATE nlohmann_json::nlohmann_json)

add_executable(short-job EXCLUDE_FROM_ALL short_job.c)
target_compile_definitions(short-job PRIVATE _GNU_SOURCE)
target_compile_options(short-job PRIVATE -O2 -fno-optimize-sibling-calls)
target_link_options(short-job PRIVATE -Wl,--build-id)

add_executable(many-cpus EXCLUDE_FROM_ALL many_cpus.cpp)
target_include_directories(many-cpus PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(many-cpus PRIVATE perfhost-engine)

perfhost_add_plugin(generated-fleet EXCLUDE_FROM_ALL generated_fleet.cpp)

add_custom_target(benchmark-programs
  DEPENDS perfhost bundled-plugins workload workload-fp allocating short-job many-cpus timed-calls
    generated-fleet)
