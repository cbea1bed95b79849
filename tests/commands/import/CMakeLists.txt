add_suite(import nlohmann_json::nlohmann_json)
