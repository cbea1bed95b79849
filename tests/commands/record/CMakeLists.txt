add_suite(record nlohmann_json::nlohmann_json)
