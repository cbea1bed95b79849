bundled_plugin(test
  SOURCES test.cpp trial.cpp workloads.cpp event_checks.cpp ring_checks.cpp recording_checks.cpp
    hardware_checks.cpp recorded.cpp
  LINK engine-capture engine-isolation engine-unwind fmt::fmt ${CMAKE_DL_LIBS})
# The checks know the workloads' stacks, so each call must stay a frame.
set_source_files_properties(workloads.cpp PROPERTIES
  COMPILE_OPTIONS "-O0;-fno-omit-frame-pointer;-U_FORTIFY_SOURCE")
