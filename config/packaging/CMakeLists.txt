# What is installed besides the programs, and the packages that CPack makes of it all.
install(FILES ${PROJECT_SOURCE_DIR}/README.md TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
install(FILES completion.bash RENAME perfhost
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES completion.zsh RENAME _perfhost
  DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(FILES perfhost-agent.service DESTINATION lib/systemd/system)
install(FILES perf-event-paranoid.conf DESTINATION ${CMAKE_INSTALL_DATADIR}/perfhost)

if(NOT CMAKE_CROSSCOMPILING)
  install(CODE "execute_process(COMMAND [[${CMAKE_CURRENT_SOURCE_DIR}/write-man-pages]]
    [[$<TARGET_FILE:perfhost>]] \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_MANDIR}/man1\"
    COMMAND_ERROR_IS_FATAL ANY)")
endif()

# A folder to put first on the PATH of tools that run `perf`. It leaves the real one installed.
cmake_path(REPLACE_FILENAME PERFHOST_PLUGIN_FOLDER bin OUTPUT_VARIABLE alias_folder)
file(RELATIVE_PATH program /${alias_folder} /${CMAKE_INSTALL_BINDIR}/perfhost)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${alias_folder})
file(CREATE_LINK ${program} ${PROJECT_BINARY_DIR}/${alias_folder}/perf SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/${alias_folder}/perf DESTINATION ${alias_folder})

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "perfhost" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_VENDOR perfhost)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Linux profiler with the commands and files of perf")
set(CPACK_PACKAGE_DESCRIPTION "Records, counts and reports as perf does, with whole stacks and real
names. Includes the SDK for commands, sort keys, formats and event tables.")
set(CPACK_ARCHIVE_FILE_NAME perfhost-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_FILE_NAME ${CPACK_ARCHIVE_FILE_NAME})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# It is opened when it is needed, so no scan finds it.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdebuginfod1)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, pkgconf")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/prepare_package.cmake)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
