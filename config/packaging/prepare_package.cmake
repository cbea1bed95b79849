# CPack runs this on the tree that it is about to pack.
set(tree ${CPACK_TEMPORARY_DIRECTORY})

# Symbols stay: `perfhost test` profiles its own code by name.
file(GLOB_RECURSE binaries ${tree}/*.so ${tree}/perfhost ${tree}/perfhost-pmu-tables)
list(FILTER binaries EXCLUDE REGEX "/completions/")
execute_process(COMMAND strip --strip-debug ${binaries} COMMAND_ERROR_IS_FATAL ANY)

if(CPACK_GENERATOR STREQUAL "DEB")
  file(GLOB_RECURSE pages ${tree}/*.1)
  execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
  # Debian's Python looks in a folder without the minor version.
  file(GLOB python ${tree}/usr/lib/python3.*)
  if(python)
    file(RENAME ${python} ${tree}/usr/lib/python3)
  endif()
endif()
