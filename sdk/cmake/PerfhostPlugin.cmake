# perfhost_add_plugin(NAME SOURCE...) builds NAME.so, which exports the entry point alone.
function(perfhost_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE perfhost::sdk)
  target_link_options(${name} PRIVATE
    -Wl,--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.exports)
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize") # A sanitizer's runtime lives in the host.
    target_link_options(${name} PRIVATE -Wl,--no-undefined)
  endif()
  set_target_properties(${name} PROPERTIES PREFIX "")
endfunction()
