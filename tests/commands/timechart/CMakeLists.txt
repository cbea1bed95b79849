add_suite(timechart fmt::fmt nlohmann_json::nlohmann_json)
