add_suite(names fmt::fmt PkgConfig::zstd)
perfhost_add_plugin(stumbling-demangler plugins/stumbling.cpp)
set_target_properties(stumbling-demangler PROPERTIES LIBRARY_OUTPUT_DIRECTORY plugins)
add_dependencies(names-tests stumbling-demangler)
