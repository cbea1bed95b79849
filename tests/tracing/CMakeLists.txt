add_suite(tracing engine-tracing)
