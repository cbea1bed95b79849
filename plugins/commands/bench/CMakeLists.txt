bundled_plugin(bench
  SOURCES bench.cpp benchmark.cpp crew.cpp futex.cpp memory.cpp numa.cpp numa_memory.cpp sched.cpp
  LINK kernel-iface fmt::fmt Threads::Threads)
