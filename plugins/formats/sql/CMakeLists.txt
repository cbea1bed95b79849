add_library(format-sql STATIC schema.cpp views.cpp recording_rows.cpp sql_format.cpp)
target_link_libraries(format-sql PUBLIC format-samples)

if(sqlite3_FOUND)
  bundled_plugin(sqlite SOURCES sqlite.cpp database_file.cpp
    LINK format-sql PkgConfig::sqlite3)
else()
  absent_plugin(sqlite libsqlite3 "format/1 .sqlite,.sqlite3,.db:sqlite")
endif()
if(libpq_FOUND)
  bundled_plugin(postgresql SOURCES postgresql.cpp LINK format-sql PkgConfig::libpq)
else()
  absent_plugin(postgresql libpq "format/1:postgresql")
endif()
