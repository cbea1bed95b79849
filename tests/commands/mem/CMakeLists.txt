add_suite(mem)
