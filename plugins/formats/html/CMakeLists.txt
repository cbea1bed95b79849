include(${PROJECT_SOURCE_DIR}/config/cmake/Embed.cmake)

bundled_plugin(html
  SOURCES html.cpp comparison.cpp content.cpp document.cpp listings.cpp payload.cpp
          source_policy.cpp time_grid.cpp windows.cpp
  LINK format-samples  nlohmann_json::nlohmann_json PkgConfig::zlib)
file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
embed_files(plugin-html ${page})
