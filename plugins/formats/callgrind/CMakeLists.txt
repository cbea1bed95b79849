bundled_plugin(callgrind SOURCES callgrind.cpp LINK format-samples)
