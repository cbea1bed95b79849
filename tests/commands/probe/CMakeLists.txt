add_suite(probe fmt::fmt)
