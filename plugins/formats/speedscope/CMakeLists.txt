bundled_plugin(speedscope SOURCES speedscope.cpp LINK format-samples)
