# Importers see the SDK and no engine.
bundled_plugin(folded-importer SOURCES folded/folded.cpp folded/recognition.cpp folded/syntax.cpp
  LINK Boost::headers fmt::fmt)

find_path(PROTOZERO_FOLDER protozero/pbf_reader.hpp REQUIRED)
bundled_plugin(pprof-importer
  SOURCES pprof/pprof.cpp pprof/locations.cpp pprof/recognition.cpp pprof/sample_types.cpp
    pprof/tables.cpp
  LINK Boost::headers fmt::fmt)
target_include_directories(plugin-pprof-importer SYSTEM PRIVATE ${PROTOZERO_FOLDER})
