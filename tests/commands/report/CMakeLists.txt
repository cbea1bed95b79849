add_suite(report nlohmann_json::nlohmann_json PkgConfig::zstd)
