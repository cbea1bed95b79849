# Small helpers that the host and every bundled plugin may use.
add_library(support STATIC text/printable.cpp)
target_include_directories(support PUBLIC .)
target_link_libraries(support PRIVATE Boost::headers fmt::fmt)
