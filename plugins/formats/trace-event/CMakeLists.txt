bundled_plugin(trace-event SOURCES trace_event.cpp LINK format-samples)
