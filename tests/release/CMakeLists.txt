add_suite(release engine-symbols PkgConfig::zstd)
