add_suite(setup nlohmann_json::nlohmann_json)
