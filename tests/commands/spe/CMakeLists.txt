add_suite(spe)
