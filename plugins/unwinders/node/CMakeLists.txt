add_library(v8-reader STATIC builtin_names.cpp builtins.cpp classes.cpp code.cpp frame_shape.cpp
  functions.cpp heap.cpp layout.cpp owners.cpp positions.cpp process.cpp runtime.cpp script.cpp
  symbols.cpp)
target_link_libraries(v8-reader PUBLIC support PRIVATE ${LIBZYDIS})
bundled_plugin(node SOURCES node.cpp LINK v8-reader)
