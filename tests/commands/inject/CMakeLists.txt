add_suite(inject)
