add_suite(extensions nlohmann_json::nlohmann_json)
add_dependencies(extensions-tests examples)

foreach(name filters keys measuring reading sensors sources thermometer unwinders)
  perfhost_add_plugin(extension-${name} plugins/${name}.cpp)
  target_compile_options(extension-${name} PRIVATE -O0)
  set_target_properties(extension-${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY plugins)
  add_dependencies(extensions-tests extension-${name})
endforeach()
