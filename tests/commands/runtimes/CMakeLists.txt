add_suite(runtimes)
