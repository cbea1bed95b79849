# embed_files(TARGET FILE...) lets the target's sources include "embedded_files.inc", which has a
# line `{"NAME", "TEXT"},` for each file. The build runs this same file as a script to write it.
if(CMAKE_SCRIPT_MODE_FILE)
  file(WRITE ${output} "")
  foreach(path IN LISTS files)
    cmake_path(GET path FILENAME name)
    file(READ ${path} text)
    file(APPEND ${output} "{\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  return()
endif()

function(embed_files target)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.inc)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -Doutput=${output} "-Dfiles=${ARGN}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding the files of ${target}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
