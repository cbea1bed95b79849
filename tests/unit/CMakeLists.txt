# One program for all the folders, which mirror those of the source.
add_suite(unit perfhost-engine perfhost-scripting perfhost-host perfconfig support ${CMAKE_DL_LIBS})
file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
target_sources(unit-tests PRIVATE ${sources})
