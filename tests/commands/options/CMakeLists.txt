add_suite(options perfhost-engine nlohmann_json::nlohmann_json)
add_dependencies(options-tests simulated-kernel)
