add_suite(trace fmt::fmt)
