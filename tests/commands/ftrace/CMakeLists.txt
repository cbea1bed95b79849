add_suite(ftrace)
