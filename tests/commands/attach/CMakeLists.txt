add_suite(attach)
