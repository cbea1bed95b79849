bundled_plugin(firefox SOURCES firefox.cpp shared_tables.cpp LINK format-samples)
