add_suite(script-views)
