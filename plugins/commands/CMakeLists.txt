# bundled_command(NAME [LIBRARY...]) builds NAME.so from the sources in the folder NAME.
function(bundled_command name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/plugins/commands/${name}/*.cpp)
  bundled_plugin(${name} SOURCES ${sources} LINK ${ARGN})
endfunction()

# On the SDK alone.
foreach(name diff help kvm latency lock sched store)
  bundled_command(${name})
endforeach()

bundled_command(c2c)
bundled_command(kmem)
bundled_command(kwork)

bundled_command(bench perfhost-base)
bundled_command(config perfconfig perfhost-base)
bundled_command(kallsyms perfhost-base)
bundled_command(list perfhost-base nlohmann_json::nlohmann_json)
bundled_command(stat perfhost-base nlohmann_json::nlohmann_json)
foreach(name archive buildid-cache buildid-list doctor evlist export inject mem profile record report)
  bundled_command(${name} perfhost-engine)
endforeach()
bundled_command(annotate perfhost-code)
bundled_command(probe perfhost-code)
bundled_command(record-calls perfhost-code)

add_own_folders()
