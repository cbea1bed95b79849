add_library(format-sql STATIC schema.cpp views.cpp recording_rows.cpp sql_format.cpp)
target_link_libraries(format-sql PUBLIC format-samples)

# Either library may be missing. A stand-in then says so to whoever asks for the format.
function(database_plugin name library package)
  cmake_parse_arguments(PARSE_ARGV 3 own "" "" "SOURCES;LINK")
  pkg_check_modules(${library} IMPORTED_TARGET ${library})
  if(${library}_FOUND)
    bundled_plugin(${name} SOURCES ${name}.cpp ${own_SOURCES}
      LINK format-sql PkgConfig::${library} ${own_LINK})
  else()
    bundled_plugin(${name} SOURCES absent.cpp)
    target_compile_definitions(plugin-${name} PRIVATE NAME="${name}" PACKAGE="${package}")
  endif()
endfunction()

database_plugin(sqlite sqlite3 libsqlite3-dev SOURCES database_file.cpp LINK kernel-iface)
database_plugin(postgresql libpq libpq-dev)
