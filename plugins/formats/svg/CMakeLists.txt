include(${PROJECT_SOURCE_DIR}/config/cmake/Embed.cmake)

bundled_plugin(svg SOURCES svg.cpp boxes.cpp drawing.cpp LINK format-samples)
file(GLOB parts CONFIGURE_DEPENDS *.css *.js)
embed_files(plugin-svg ${parts})
