bundled_plugin(jsonl SOURCES jsonl.cpp LINK format-samples)
