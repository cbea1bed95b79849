bundled_command(plugins perfhost-engine)

# A new plugin starts as a copy of the SDK's example of its kind.
include(${PROJECT_SOURCE_DIR}/config/cmake/Embed.cmake)
set(examples builds.cpp collapse.cpp depths.cpp fibers.cpp fortran.cpp listing.cpp markdown.cpp
  mirror.cpp namespace.cpp ticker.cpp)
list(TRANSFORM examples PREPEND ${PROJECT_SOURCE_DIR}/sdk/examples/)
file(GLOB starter_files starter/*)
embed_files(plugin-plugins ${examples} ${starter_files})
