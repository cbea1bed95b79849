add_suite(page)
