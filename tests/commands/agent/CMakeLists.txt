add_suite(agent perfhost-engine)
add_dependencies(agent-tests known-counts known-waits toy-jit tree-optimised)
