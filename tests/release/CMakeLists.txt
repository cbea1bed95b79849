add_suite(release)
