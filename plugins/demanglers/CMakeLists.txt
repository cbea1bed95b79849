# Demanglers see the SDK and no engine.
bundled_plugin(native-demanglers SOURCES budget.cpp native.cpp LINK ${LIBIBERTY})
target_include_directories(plugin-native-demanglers SYSTEM PRIVATE ${LIBIBERTY_HEADERS})
target_link_options(plugin-native-demanglers PRIVATE LINKER:--wrap=malloc,--wrap=realloc,--wrap=free)
bundled_plugin(java-demangler SOURCES java.cpp)
bundled_plugin(ocaml-demangler SOURCES ocaml.cpp)
