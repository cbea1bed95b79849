find_path(PROTOZERO_FOLDER protozero/pbf_builder.hpp REQUIRED)
bundled_plugin(pprof SOURCES pprof.cpp code_tables.cpp LINK format-samples)
target_include_directories(plugin-pprof SYSTEM PRIVATE ${PROTOZERO_FOLDER})
