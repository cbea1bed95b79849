# What the formats that take samples share. Like them, it sees the SDK and no engine.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(format-samples STATIC ${sources})
target_include_directories(format-samples PUBLIC ..)
target_link_libraries(format-samples PUBLIC perfhost::sdk Boost::headers fmt::fmt
  PRIVATE nlohmann_json::nlohmann_json)
