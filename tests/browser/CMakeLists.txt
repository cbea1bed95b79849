add_suite(browser)
