# Demanglers see the SDK and no engine.
bundled_plugin(native-demanglers SOURCES native.cpp LINK ${LIBIBERTY})
bundled_plugin(java-demangler SOURCES java.cpp)
bundled_plugin(ocaml-demangler SOURCES ocaml.cpp)
