bundled_plugin(browse SOURCES browse.cpp LINK engine-screen report-view fmt::fmt)
