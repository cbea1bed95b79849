if(ncursesw_FOUND)
  bundled_command(browse perfhost-terminal)
else()
  absent_plugin(browse ncursesw "command/1:browse" "command/1:browse annotate"
    "perfhost.browser/1:curses" "perfhost.table-browser/1:curses")
endif()
