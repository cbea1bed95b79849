bundled_plugin(stack-filters SOURCES filters.cpp frame_pattern.cpp LINK Boost::headers)
