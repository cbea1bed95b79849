add_suite(tracing engine-tracing fmt::fmt)
