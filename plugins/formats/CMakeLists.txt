# Formats see the SDK and no engine.
bundled_plugin(text SOURCES text/text.cpp text/chains.cpp text/columns.cpp LINK fmt::fmt)
bundled_plugin(csv SOURCES csv/csv.cpp LINK fmt::fmt)
bundled_plugin(json SOURCES json/json.cpp LINK nlohmann_json::nlohmann_json)

add_own_folders()
