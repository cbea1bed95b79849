add_suite(c2c)
