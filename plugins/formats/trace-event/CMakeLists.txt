bundled_plugin(trace-event SOURCES trace_event.cpp tracks.cpp LINK format-samples)
