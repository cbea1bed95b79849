add_suite(tracing fmt::fmt)
