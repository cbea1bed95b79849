bundled_plugin(probe SOURCES probe.cpp programs.cpp registry.cpp LINK engine-probing engine-events fmt::fmt)
