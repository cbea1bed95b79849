add_suite(bench)
