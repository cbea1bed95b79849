# The fuzzer needs these too.
add_library(python-frames STATIC code_object.cpp layout.cpp placement.cpp scopes.cpp)
target_link_libraries(python-frames PUBLIC support)

bundled_plugin(python SOURCES python.cpp source_files.cpp trampolines.cpp LINK python-frames)
