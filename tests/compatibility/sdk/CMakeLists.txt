target_sources(compatibility-tests PRIVATE frozen_plugins_test.cpp headers_test.cpp)
set(CMAKE_UNITY_BUILD OFF)

# Builds the plugins of 1.0 against the headers in `includes`, into VARIANT/c and VARIANT/wrapped.
function(add_frozen_plugins variant includes)
  file(GLOB sources 1.0/plugins/*.c 1.0/plugins/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(target ${variant}-${name})
    add_library(${target} MODULE ${source})
    target_include_directories(${target} PRIVATE ${includes})
    target_compile_options(${target} PRIVATE -O0)
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
      LIBRARY_OUTPUT_DIRECTORY ${variant}/$<IF:$<STREQUAL:${name},wrapped>,wrapped,c>)
    add_dependencies(compatibility-tests ${target})
  endforeach()
endfunction()

add_frozen_plugins(released 1.0/include)
add_frozen_plugins(rebuilt ${PROJECT_SOURCE_DIR}/sdk/include)
