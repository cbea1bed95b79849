if(ncursesw_FOUND)
  bundled_plugin(top SOURCES top.cpp held_output.cpp text_display.cpp ../record/stack_options.cpp
    LINK engine-watching engine-screen report-view fmt::fmt)
else()
  absent_plugin(top ncursesw "command/1:top")
endif()
