bundled_plugin(folded SOURCES folded.cpp LINK format-samples)
