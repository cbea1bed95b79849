add_suite(mem)
add_dependencies(mem-tests accesses)
