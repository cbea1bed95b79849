# Small helpers on the SDK alone, for the host and every bundled plugin.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(support STATIC ${sources})
set_target_properties(support PROPERTIES UNITY_BUILD OFF) # So that a plugin takes only what it uses.
target_include_directories(support PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(support PUBLIC perfhost::sdk Boost::headers fmt::fmt)

# What the formats that take samples share.
file(GLOB sources CONFIGURE_DEPENDS samples/*.cpp)
add_library(format-samples STATIC ${sources})
target_link_libraries(format-samples PUBLIC support PRIVATE nlohmann_json::nlohmann_json PkgConfig::zlib)
