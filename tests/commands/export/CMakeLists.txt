add_suite(export nlohmann_json::nlohmann_json)
