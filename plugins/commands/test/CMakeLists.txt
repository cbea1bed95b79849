bundled_command(test perfhost-engine ${CMAKE_DL_LIBS})
# The checks know the workloads' stacks, so each call must stay a frame.
set_source_files_properties(workloads.cpp perf_workloads.cpp PROPERTIES
  COMPILE_OPTIONS "-O0;-fno-omit-frame-pointer;-U_FORTIFY_SOURCE")
