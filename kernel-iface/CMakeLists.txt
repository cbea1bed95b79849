add_library(kernel-iface STATIC
  kernel/bpf_programs.cpp
  kernel/clocks.cpp
  kernel/counter.cpp
  kernel/file_descriptor.cpp
  kernel/folder_entry.cpp
  kernel/interruptions.cpp
  kernel/machine.cpp
  kernel/mounts.cpp
  kernel/output_file.cpp
  kernel/planting.cpp
  kernel/pmu.cpp
  kernel/probe_events.cpp
  kernel/processes.cpp
  kernel/records.cpp
  kernel/ring_buffer.cpp
  kernel/sample_layout.cpp
  kernel/signal_queue.cpp
  kernel/sysfs.cpp
  kernel/trace_ring.cpp
  kernel/tracefs.cpp
  kernel/workload.cpp
  kernel/write_claim.cpp)
target_include_directories(kernel-iface PUBLIC .)
target_link_libraries(kernel-iface PRIVATE ${CMAKE_DL_LIBS})
