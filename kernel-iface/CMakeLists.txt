# The host links what it needs of this. Plugins find it in libperfhost-base.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(kernel-iface STATIC ${sources})
set_target_properties(kernel-iface PROPERTIES CXX_VISIBILITY_PRESET default)
target_compile_options(kernel-iface PRIVATE -fno-semantic-interposition)
target_include_directories(kernel-iface PUBLIC .)
target_link_libraries(kernel-iface PUBLIC support PRIVATE ${CMAKE_DL_LIBS})
