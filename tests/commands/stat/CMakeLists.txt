add_suite(stat nlohmann_json::nlohmann_json)
