# The fuzz target links this too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/java\\.cpp$")
add_library(hotspot STATIC ${sources})
target_link_libraries(hotspot PUBLIC support PRIVATE ${LIBZYDIS})

bundled_plugin(java SOURCES java.cpp LINK hotspot)
