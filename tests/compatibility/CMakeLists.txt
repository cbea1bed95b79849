add_suite(compatibility nlohmann_json::nlohmann_json)
add_subdirectory(sdk ${PROJECT_BINARY_DIR}/tests/sdk)
