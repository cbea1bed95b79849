bundled_plugin(archive SOURCES archive.cpp LINK engine-inventory fmt::fmt)
